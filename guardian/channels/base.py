"""What all channels share: their one error, and their credentials."""

import os
from http import HTTPStatus
from pathlib import Path
from typing import Self

from guardian.errors import UserError, reason
from guardian.model.settings import Secret

_TRY_LATER = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS)


class DeliveryError(UserError):
    def __init__(self, why: str, retry_after: float = 0, refused: bool = False, reached: bool = True) -> None:
        super().__init__(why)
        self.retry_after = retry_after
        self.refused = refused
        """The same request would get the same answer."""
        self.reached = reached
        """The request may have got to the service, and the message to a person."""

    @classmethod
    def of_status(cls, status: int, retry_after: float = 0, explanation: str = "") -> Self:
        why = f"{explanation} (HTTP {status})" if explanation else f"HTTP {status}"
        return cls(why, retry_after, refused=400 <= status < 500 and status not in _TRY_LATER)


def reveal(secret: Secret | None) -> str:
    """Read at each use, so that a changed file needs no restart."""
    if secret and secret.env:
        if not (value := os.environ.get(secret.env, "").strip()):
            raise DeliveryError(f"the variable {secret.env} is not set", reached=False)
        return value
    if secret and secret.file:
        try:
            return Path(secret.file).read_text(encoding="utf-8-sig").strip()
        except OSError as error:
            raise DeliveryError(f"{secret.file}: {reason(error)}", reached=False) from None
    return (secret and secret.value) or ""
