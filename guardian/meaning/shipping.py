"""What a step has committed, pushed or merged."""

from collections.abc import Sequence

from msgspec import Struct

from guardian.meaning import git
from guardian.meaning.effects import Trace, Verb
from guardian.text.excerpt import Excerpt
from guardian.text.words import checksum

SHIPPING: tuple[Verb, ...] = ("commit", "push", "merge", "pull_request")


class Shipped(Struct):
    deeds: list[Trace]
    """Those that came about."""
    subjects: list[Excerpt]
    amendments: int
    """How many of these commits only replaced another."""
    branches: set[int]
    """Those that git names."""
    pull_requests: list[Excerpt]


def shipped_by(deeds: Sequence[Trace], output: str, went_well: bool) -> Shipped:
    """Git's own word counts even in a script that failed later. A quiet git counts if nothing failed."""
    verbs = {deed.verb for deed in deeds}
    commits = git.commits_in(output) if "commit" in verbs else []
    pushed = git.pushes_in(output) if "push" in verbs else []
    addresses = git.pull_requests_in(output) if "pull_request" in verbs else []
    came_about = {
        "commit": commits or (went_well and not git.had_nothing_to_commit(output)),
        "push": pushed or went_well,
        "merge": went_well,
    }
    done = [deed for deed in deeds if came_about.get(deed.verb)]
    return Shipped(
        done,
        [Excerpt(commit.subject) for commit in commits] or [deed.name for deed in done if deed.verb == "commit"],
        git.amendments_in(output),
        {checksum(branch) for branch in (*(commit.branch for commit in commits), *pushed)},
        [Excerpt(address) for address in addresses],
    )
