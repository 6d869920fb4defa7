"""A reading of transcript text that waits until it is needed."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class Deferred(Generic[T]):
    """Raw text may not be stored, so the store asks for the value too. Most are replaced before anybody has asked."""

    __slots__ = ("_arguments", "_read", "_value")

    def __init__(self, read: Callable[..., T], *arguments: Any) -> None:
        self._read: Callable[..., T] | None = read
        self._arguments = arguments

    def get(self) -> T:
        if self._read:
            self._value = self._read(*self._arguments)
            self._read, self._arguments = None, ()
        return self._value


def known(value: T) -> Deferred[T]:
    return Deferred(lambda: value)
