"""The report as one HTML page, with no script and nothing fetched."""

import os
from pathlib import Path

from guardian.engine.digest import Digest
from guardian.errors import UserError
from guardian.render import plots, queue, totals, work_name
from guardian.text import plural
from guardian.text.times import local

_MARK = b"""img-src data:">\n<link rel="icon" href="data:,">\n<title>Guardian: """
"""Every release's page has this in its head."""
_HEAD_BYTES = 1000


def require_replaceable(path: Path) -> None:
    """In `report --html runs/*.jsonl`, the file is a transcript."""
    if path.is_file():
        with open(path, "rb") as file:
            head = file.read(_HEAD_BYTES)
        if head and _MARK not in head:
            raise UserError(f"{path} is no page of Guardian's, so it was left alone. Give --html a new file's name.")


def write_page(digest: Digest, path: Path) -> None:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined  # slow to import

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(totals=totals, queue=queue, plots=plots, local=local, work_name=work_name, plural=plural)
    anchors = {id(account): f"s{number}" for number, account in enumerate(digest.accounts, start=1)}
    page = environment.get_template("page.html").render(digest=digest, anchor=lambda account: anchors[id(account)])
    require_replaceable(path)
    with open(path, "w", encoding="utf-8", errors="replace", opener=_private) as file:
        file.write(page)


def _private(path: str, flags: int) -> int:
    if os.path.isfile(path):
        os.chmod(path, 0o600)
    return os.open(path, flags, 0o600)
