"""Which open incidents a channel was told of, and in which message, so that it can be told of their end."""

from collections.abc import Iterable

from guardian.store.database import Store

_MAX_POSTS = 200

Posts = dict[str, str]
"""The service's id of the latest message, by incident. It is empty where that cannot be rewritten."""


def load(store: Store, channel: str) -> Posts:
    return store.note(f"posts {channel}", Posts) or {}


def editable(posts: Posts) -> Posts:
    return {incident: message for incident, message in posts.items() if message}


def note(store: Store, channel: str, incidents: Iterable[str], message: str | None) -> None:
    """None forgets them."""
    posts = load(store, channel)
    for incident in incidents:
        posts.pop(incident, None)
        if message is not None:
            posts[incident] = message
    store.set_note(f"posts {channel}", dict(list(posts.items())[-_MAX_POSTS:]))
