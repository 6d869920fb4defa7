"""The manual's table of kinds is the catalogue."""

from guardian.model.kinds import Kind
from tests.support import ROOT


def test_the_table_has_each_kind_as_it_is():
    lines = (ROOT / "docs" / "states.md").read_text().splitlines()
    rows = [[cell.strip(" `") for cell in line.split("|")[1:5]] for line in lines if line.startswith("| `")]
    assert rows == [[kind, kind.state, kind.headline, "yes" if kind.pages else "no"] for kind in Kind]
