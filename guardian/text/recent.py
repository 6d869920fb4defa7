"""Lists and tables that remember only their latest items, which keeps checkpoints bounded."""

from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def keep_last(items: list[T], item: T, limit: int) -> None:
    items.append(item)
    del items[:-limit]


def put_last(table: dict[K, T], key: K, item: T, limit: int) -> None:
    table.pop(key, None)
    table[key] = item
    if len(table) > limit:
        del table[next(iter(table))]
