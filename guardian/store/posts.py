"""Which message on a channel tells of which open incident, so that it can be rewritten when that ends."""

from collections.abc import Iterable

from guardian.store.database import Store

_MAX_POSTS = 200

Posts = dict[str, str]
"""The service's id of the latest message, by incident."""


def load(store: Store, channel: str) -> Posts:
    return store.note(f"posts {channel}", Posts) or {}


def note(store: Store, channel: str, incidents: Iterable[str], message: str | None) -> None:
    """None forgets them."""
    posts = load(store, channel)
    for incident in incidents:
        posts.pop(incident, None)
        if message:
            posts[incident] = message
    store.set_note(f"posts {channel}", dict(list(posts.items())[-_MAX_POSTS:]))
