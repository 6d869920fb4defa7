"""Every row of every table of cues earns its place, and every pattern compiles."""

import pkgutil
import re
from importlib import import_module

import pytest

import guardian
from guardian.meaning.cues import Cues
from guardian.text.regexes import Regex

SKIPPED = ("guardian.recorders", "guardian.__main__", "guardian.hook.__main__")
CONSTANTS = {
    f"{module.name}.{name}": value
    for module in pkgutil.walk_packages(guardian.__path__, "guardian.")
    if not module.name.startswith(SKIPPED)
    for name, value in vars(import_module(module.name)).items()
}
CONSTANTS |= {
    f"{name}[{key}]": one for name, value in CONSTANTS.items() if type(value) is dict for key, one in value.items()
}
TABLES = {value: name for name, value in CONSTANTS.items() if isinstance(value, Cues)}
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
    assert [text for text in table.unlike if with_rows(table, table.rows).search(text)] == []


def test_every_pattern_compiles_though_it_may_seldom_be_used():
    patterns = [value for value in CONSTANTS.values() if isinstance(value, Regex)]
    assert len(patterns) > 100
    assert all(isinstance(pattern.search.__self__, re.Pattern) for pattern in patterns)
