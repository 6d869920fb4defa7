from argparse import ArgumentParser, Namespace

from guardian import config
from guardian.errors import UserError
from guardian.hook import lock
from guardian.install import service
from guardian.model.paths import state_folder


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "uninstall", "status"))


def run(options: Namespace) -> int:
    if options.action == "uninstall":
        removed = service.uninstall()
        print(
            "Stopped and removed the service. `guardian purge` deletes its data." if removed else "It is not installed."
        )
        return 0
    if options.action == "install":
        path = config.config_path(options.config)
        if lock.is_held(str(state_folder(config.load(path)))) and not service.state().endswith(" active"):
            raise UserError("a Guardian that was started by hand is running. Stop it first.")
        service.install(path)
        print(f"Wrote {service.unit_path()}.")
    print(f"{service.UNIT}: {service.state()}.")
    if service.unit_path().exists() and not service.lingers():
        print(service.LINGER_HINT)
    return 0
