"""Which open incidents a channel was told of, and in which message, so that it can be told of their end."""

from collections.abc import Collection, Iterable

from guardian.store.database import Store

_MAX_POSTS = 200

Posts = dict[str, str]
"""The service's id of the latest message, by incident. It is empty where that cannot be rewritten."""


def load(store: Store, channel: str) -> Posts:
    return store.note(f"posts {channel}", Posts) or {}


def note(store: Store, channel: str, incidents: Iterable[str], message: str) -> None:
    _save(store, channel, load(store, channel) | dict.fromkeys(incidents, message))


def forget(store: Store, channel: str, incidents: Collection[str]) -> None:
    _save(
        store, channel, {incident: post for incident, post in load(store, channel).items() if incident not in incidents}
    )


def _save(store: Store, channel: str, posts: Posts) -> None:
    store.set_note(f"posts {channel}", dict(list(posts.items())[-_MAX_POSTS:]))
