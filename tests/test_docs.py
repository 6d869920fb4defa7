"""The manual's examples run, and it names all that is public."""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import is_dataclass
from inspect import signature
from typing import get_args

import pytest

from guardian import config, run_full_check
from guardian.cli import COMMANDS
from guardian.config.reader import keys_of
from guardian.formats import KNOWN
from guardian.model.answers import Answered
from guardian.model.reports import Alert, Nudge, Observed, Report, StateReport
from guardian.model.settings import Settings
from tests.support import ROOT, SCRIPTS

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "skill" / "SKILL.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(language):
    found = ((page, text) for page in PAGES for text in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S))
    return [pytest.param(text, id=f"{page.name}: {text[:30]}") for page, text in found]


def named_in(page):
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`\n]+)`", (ROOT / "docs" / page).read_text()))))


@pytest.mark.parametrize("text", blocks("yaml"))
def test_a_yaml_example_is_valid_and_changes_something(home, text):
    (home / "g.yaml").write_text(text)
    assert config.load(home / "g.yaml") != Settings()


@pytest.mark.parametrize("text", blocks("yaml"))
def test_a_yaml_example_can_be_pasted_under_the_defaults(home, text):
    (home / "alone.yaml").write_text(text)
    (home / "pasted.yaml").write_text((ROOT / "config" / "guardian.yaml").read_text() + text)
    assert config.load(home / "pasted.yaml") == config.load(home / "alone.yaml")


@pytest.mark.parametrize("text", blocks("sh"))
def test_a_shell_example_runs(guardian, text):
    for line in text.splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "guardian" and {">", "|"}.isdisjoint(words):
            assert guardian(*words).status == 0, line
        else:
            subprocess.run(line, shell=True, env={**os.environ, "PATH": f"{SCRIPTS}:{os.environ['PATH']}"}, check=True)


@pytest.mark.parametrize("text", blocks("python"))
def test_a_python_example_runs(text):
    assert subprocess.run([sys.executable, "-c", text]).returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(target):
        headings = re.findall(r"^#+ (.+)", target.read_text(), re.M)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    for name, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_every_configuration_key_is_in_the_reference():
    def keys(hint):
        for name, kind in keys_of(hint).items() if is_dataclass(hint) else ():
            yield from {name, *keys(kind)}
        for inner in get_args(hint):
            yield from keys(inner) if getattr(inner, "__module__", "") == Settings.__module__ else ()

    assert set(keys(Settings)) - named_in("configuration.md") == set()


def test_every_command_flag_field_keyword_and_format_is_listed(guardian):
    flags = {flag for command in COMMANDS for flag in re.findall(r"--[\w-]+", guardian(command, "--help").out)}
    fields = {name for record in (Alert, Nudge, Observed, Report, StateReport) for name in record.__struct_fields__}
    public = {*COMMANDS, *flags, *fields, *signature(run_full_check).parameters}
    assert public - named_in("reference.md") == {"--help"}
    assert set(Answered.__struct_fields__) - named_in("answering.md") == {"schema"}
    assert {format.name for format in KNOWN} <= named_in("agents.md")
