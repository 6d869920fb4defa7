"""One HTTP request, with its failures put into words that hold no address."""

import time
from collections.abc import Mapping
from email.utils import parsedate_to_datetime

import requests

from guardian import __version__
from guardian.channels.base import DeliveryError, reveal
from guardian.model.settings import Secret


def request(url: str, body: bytes | None, headers: Mapping[str, Secret], timeout: float) -> None:
    """POST a JSON body, or GET without one. A redirect is refused, since it would carry the body elsewhere."""
    sent = {"User-Agent": f"guardian/{__version__}", **({"Content-Type": "application/json"} if body else {})}
    sent |= {name: reveal(value) for name, value in headers.items()}
    try:
        response = requests.request(
            "POST" if body else "GET", url, data=body, headers=sent, timeout=timeout, allow_redirects=False, stream=True
        )
    except requests.Timeout:
        raise DeliveryError(f"no answer within {timeout:g}s") from None
    except requests.exceptions.SSLError:
        raise DeliveryError("the TLS handshake or certificate was refused") from None
    except requests.ConnectionError:
        raise DeliveryError("no connection could be made") from None
    except (requests.RequestException, ValueError):
        raise DeliveryError("the address or a header is not valid") from None
    response.close()
    if response.status_code >= 300:
        raise DeliveryError.of_status(response.status_code, _seconds(response.headers.get("Retry-After", "0")))


def _seconds(retry_after: str) -> float:
    try:
        return (
            int(retry_after)
            if retry_after.isdecimal()
            else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    except ValueError:
        return 0
