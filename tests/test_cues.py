"""Every row of every table of cues earns its place."""

import pkgutil
from importlib import import_module

import pytest

import guardian
from guardian.meaning.cues import Cues

SKIPPED = ("guardian.recorders", "guardian.__main__", "guardian.hook.__main__")
TABLES = {
    value: f"{module.name}.{name}"
    for module in pkgutil.walk_packages(guardian.__path__, "guardian.")
    if not module.name.startswith(SKIPPED)
    for name, value in vars(import_module(module.name)).items()
    if isinstance(value, Cues)
}
each_table = pytest.mark.parametrize("table", TABLES, ids=TABLES.get)


def with_rows(table, rows):
    return Cues(*rows, unlike=(), within=table.within, flags=table.flags)


@each_table
def test_each_row_matches_its_examples_and_the_hints_agree(table):
    missed = [
        example
        for row in table.rows
        for example in row.examples
        if not (with_rows(table, [row]).search(example) and table.search(example))
    ]
    assert missed == []


@each_table
def test_each_row_has_an_example_that_no_other_row_matches(table):
    def is_needed(row):
        others = [other for other in table.rows if other is not row]
        return any(not (others and with_rows(table, others).search(example)) for example in row.examples)

    assert [row.pattern for row in table.rows if not is_needed(row)] == []


@each_table
def test_counter_examples_exist_and_match_no_row(table):
    assert table.unlike
    assert [text for text in table.unlike if table.pattern.search(text) or table.search(text)] == []
