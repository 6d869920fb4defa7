from argparse import ArgumentParser, Namespace

from guardian.model.paths import shipped


def arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(options: Namespace) -> int:
    print(shipped("skill/SKILL.md").read_text(encoding="utf-8"), end="")
    return 0
