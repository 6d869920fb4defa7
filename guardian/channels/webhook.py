"""POSTs `{"alerts": [...]}`."""

from guardian.channels import http
from guardian.channels.base import reveal
from guardian.channels.message import Message
from guardian.model.settings import Channel


def send(channel: Channel, message: Message) -> None:
    http.request(reveal(channel.url), message.as_json(), channel.headers, channel.timeout)
