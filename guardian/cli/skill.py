import sys
from argparse import ArgumentParser, Namespace

from guardian.install import skill


def arguments(parser: ArgumentParser) -> None:
    """It takes none."""


def run(options: Namespace) -> int:
    sys.stdout.buffer.write(skill.content())
    return 0
