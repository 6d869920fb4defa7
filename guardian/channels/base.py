"""What all channels share: their one error, and their credentials."""

import os
from pathlib import Path

from guardian.errors import UserError, reason
from guardian.model.settings import Secret


class DeliveryError(UserError):
    def __init__(self, why: str, retry_after: float = 0) -> None:
        super().__init__(why)
        self.retry_after = retry_after


def reveal(secret: Secret | None) -> str:
    """Read at each use, so that a changed file needs no restart."""
    if secret and secret.env:
        if not (value := os.environ.get(secret.env, "").strip()):
            raise DeliveryError(f"the variable {secret.env} is not set")
        return value
    if secret and secret.file:
        try:
            return Path(secret.file).read_text(encoding="utf-8-sig").strip()
        except OSError as error:
            raise DeliveryError(f"{secret.file}: {reason(error)}") from None
    return (secret and secret.value) or ""
