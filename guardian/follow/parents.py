"""A subagent may name its parent by a file's name, which is the parent's whole id only while it has no namesake."""

from contextlib import closing

from msgspec.structs import replace

from guardian.events import Details
from guardian.follow.cursor import Entry, Reading


def with_parents_told_apart(reading: Reading, neighbours: dict[str, str]) -> Reading:
    with closing(reading):
        for item in reading:
            if isinstance(item, Entry):
                for number, event in enumerate(item.events):
                    if isinstance(event, Details) and event.parent in neighbours:
                        item.events[number] = replace(event, parent=neighbours[event.parent])
            yield item
