"""HTTP requests, with their failures put into words that hold no address."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from email.utils import parsedate_to_datetime

import requests
from urllib3.exceptions import MaxRetryError

from guardian import __version__
from guardian.channels.base import DeliveryError, reveal
from guardian.model.settings import Secret


def request(url: str, body: bytes | None, headers: Mapping[str, Secret], timeout: float) -> None:
    with exchange(url, body, headers, timeout) as response:
        if response.status_code >= 300:
            raise DeliveryError.of_status(response.status_code, _seconds(response.headers.get("Retry-After", "0")))


@contextmanager
def exchange(
    url: str, body: bytes | None, headers: Mapping[str, Secret], timeout: float, wait: float = 0
) -> Iterator[requests.Response]:
    """POST a JSON body, or GET without one. No redirect is followed, since it would carry the body elsewhere.

    `wait` is for how much longer than `timeout` the server may rightly say nothing.
    """
    sent = {"User-Agent": f"guardian/{__version__}", **({"Content-Type": "application/json"} if body else {})}
    sent |= {name: reveal(value) for name, value in headers.items()}
    try:
        with requests.request(
            "POST" if body else "GET",
            url,
            data=body,
            headers=sent,
            timeout=(timeout, timeout + wait),
            allow_redirects=False,
            stream=True,
        ) as response:
            yield response
    except (requests.RequestException, ValueError) as error:
        raise _failure(error, timeout + wait) from None


def _failure(error: Exception, timeout: float) -> DeliveryError:
    connected = not any(isinstance(cause, MaxRetryError) for cause in error.args)
    if isinstance(error, requests.Timeout):
        return DeliveryError(f"no answer within {timeout:g}s", reached=connected)
    if isinstance(error, requests.exceptions.SSLError):
        return DeliveryError("the TLS handshake or certificate was refused", reached=False)
    if isinstance(error, ValueError):
        return DeliveryError("the address or a header is not valid", reached=False)
    return DeliveryError("the connection broke" if connected else "no connection could be made", reached=connected)


def _seconds(retry_after: str) -> float:
    try:
        return (
            int(retry_after)
            if retry_after.isdecimal()
            else parsedate_to_datetime(retry_after).timestamp() - time.time()
        )
    except ValueError:
        return 0
