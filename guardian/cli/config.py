import os
from argparse import ArgumentParser, Namespace

from guardian import config
from guardian.config.writer import as_yaml
from guardian.errors import UserError
from guardian.install.files import write_private
from guardian.model.paths import shipped


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "action", choices=("init", "check", "show"), help="show fills in defaults, and hides credentials"
    )


def run(options: Namespace) -> int:
    path = config.config_path(options.config)
    if options.action == "init":
        if os.path.lexists(path):
            raise UserError(f"{path} exists already, and was left as it is.")
        write_private(path, shipped("config/guardian.yaml").read_bytes())
        print(f"Wrote {path}. It holds the defaults, each with a comment.")
        return 0
    settings = config.load(path)
    if options.action == "show":
        print(as_yaml(settings), end="")
    elif config.load_if_any(path):
        print(f"{path} is valid.")
    elif path.exists():
        print(f"{path} is empty, so the defaults hold.")
    else:
        print(f"There is no {path}, so the defaults hold.")
    return 0
