"""Lists that remember only their latest items, which keeps checkpoints bounded."""

from typing import TypeVar

T = TypeVar("T")


def keep_last(items: list[T], item: T, limit: int) -> None:
    items.append(item)
    del items[:-limit]
