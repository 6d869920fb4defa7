"""The report as one HTML page, with no script and nothing fetched."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from guardian.engine.digest import Digest
from guardian.render import digest as words
from guardian.render import plots, reports, work_name
from guardian.text import plural
from guardian.text.times import local


def write_page(digest: Digest, path: Path) -> None:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        words=words, plots=plots, reports=reports, local=local, work_name=work_name, plural=plural
    )
    anchors = {id(account): f"s{number}" for number, account in enumerate(digest.accounts, start=1)}
    page = environment.get_template("page.html").render(digest=digest, anchor=lambda account: anchors[id(account)])
    path.touch(0o600)
    path.write_text(page, encoding="utf-8")
