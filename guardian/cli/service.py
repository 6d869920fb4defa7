from argparse import ArgumentParser, Namespace

from guardian import config
from guardian.install import service


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "uninstall", "status"))


def run(options: Namespace) -> int:
    if options.action == "uninstall":
        removed = service.uninstall()
        print(
            "Stopped and removed the service. `guardian purge` deletes its data." if removed else "It is not installed."
        )
        return 0
    manager = service.manager()
    if options.action == "install":
        path = config.config_path(options.config)
        service.install(path, config.load(path))
        print(f"Wrote {manager.path}.")
    print(f"{manager.path.name}: {service.state()}.")
    if service.is_installed() and (hint := manager.logout_hint()):
        print(hint)
    return 0
