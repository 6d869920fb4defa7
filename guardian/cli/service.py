from argparse import ArgumentParser, Namespace

from guardian import config
from guardian.hook import lock
from guardian.install import service
from guardian.model.paths import state_folder
from guardian.model.settings import Settings


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "uninstall", "status"))


def run(options: Namespace) -> int:
    path = config.config_path(options.config)
    if options.action == "uninstall":
        if not service.uninstall():
            print("It is not installed.")
        elif lock.is_held(str(state_folder(config.load_if_any(path) or Settings()))):
            print("Removed the service, but a daemon is still running. `guardian uninstall` stops it.")
        else:
            print("Stopped and removed the service. `guardian purge` deletes its data.")
        return 0
    manager = service.manager()
    if options.action == "install":
        service.install(path, config.load(path))
        print(f"Wrote {manager.path}.")
    print(f"{manager.path.name}: {service.state()}.")
    if service.is_installed() and (hint := manager.logout_hint()):
        print(hint)
    return 0
