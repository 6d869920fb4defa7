"""For `setup`: from a word or an address to a channel. No error quotes an address, which may hold a credential."""

import io
import re
from dataclasses import replace

import segno
from rich.text import Text

from guardian.channels import exposure, telegram
from guardian.channels.base import DeliveryError, reveal
from guardian.channels.topics import Topic, made_up_topic
from guardian.cli.interview import Interview
from guardian.errors import UserError
from guardian.model.settings import Channel, Secret
from guardian.text.times import MINUTE, span

PHONES = {
    "telegram": "your phone, with every kind of answer",
    "ntfy": "your phone, with no account and fewer buttons",
}
OTHERS = {
    "desktop": "a notification on this machine",
    "a URL": "a webhook, or Apprise's for Slack, Discord, e-mail and more",
}
_PUBLIC_NTFY = "https://ntfy.sh"
_NTFY_TOPIC = re.compile(r"https?://ntfy\.[^/]+/[\w-]+/?", re.IGNORECASE)
_NTFY_WITHOUT_TLS = re.compile(r"^(ntfy|http)://(?=ntfy\.sh/)", re.IGNORECASE)
_BOT_TOKEN = re.compile(r"\d+:[\w-]+")
_PAIRING_SECONDS = 10 * MINUTE


class ChannelChooser:
    def __init__(self, talk: Interview, known: tuple[Channel, ...], server: str | None) -> None:
        self._talk, self._known, self._server = talk, known, server

    def choose(self, answer: str) -> Channel:
        """One of the known channels, if that is what the answer comes to."""
        answer = answer.strip().strip("\"'")
        match answer.lower():
            case "desktop":
                return next((known for known in self._known if known.type == "desktop"), Channel("desktop"))
            case "telegram":
                return self._paired_bot()
            case "ntfy":
                server = self._server or self._talk.ask(f"Server (Enter: {_PUBLIC_NTFY}):") or _PUBLIC_NTFY
                return self._secret_topic(server if "://" in server else f"https://{server}", may_need_login=True)
        channel = _channel_at(with_tls(answer))
        if fault := exposure.fault_of(channel):
            raise UserError(f"{fault}.")
        if exposure.is_cleartext(channel):
            self._talk.say("That address has no TLS, so whoever carries its messages can read them.")
            if self._talk.asks and not self._talk.agrees("Use it all the same?", usually=False):
                raise UserError("give the address with TLS: https://, or for Apprise the scheme with an `s`.")
        return next((known for known in self._known if known.url == channel.url), None) or self._unguessable(channel)

    def _unguessable(self, channel: Channel) -> Channel:
        """The channel itself, unless its topic is open to strangers and the user wants another."""
        if not exposure.has_guessable_topic(channel):
            return channel
        from guardian.channels import apprise  # heavy

        topic = apprise.topics(reveal(channel.url))[0] if channel.type == "apprise" else Topic.of(channel)
        if topic.has_login:
            return channel
        self._talk.say("Strangers could guess that topic and read it, so it gets no commands, errors or questions.")
        if self._talk.agrees("Make up a topic that nobody can guess, in its place?", usually=True):
            return self._secret_topic(topic.server, may_need_login=False)
        self._talk.say("`guardian setup --notify ntfy` makes up a topic that nobody can guess.")
        return channel

    def _secret_topic(self, server: str, may_need_login: bool) -> Channel:
        """One that was made up before is shown again, as for a new phone."""
        server = with_tls(server.rstrip("/") + "/")
        _require_tls(server)
        made_up = (
            known
            for known in self._known
            if known.type == "ntfy" and known.url and (known.url.value or "").startswith(server)
            if not exposure.has_guessable_topic(known)
        )
        if not (channel := next(made_up, None)):
            asks_login = may_need_login and server != f"{_PUBLIC_NTFY}/"
            token = self._talk.ask("Access token (Enter: none):", secret=True) if asks_login else None
            channel = Channel("ntfy", url=Secret(server + made_up_topic()), token=Secret(token) if token else None)
        if fault := exposure.fault_of(channel):
            raise UserError(f"{fault}.")
        self._talk.say("Subscribe to this topic in the ntfy app. Its name is its password, so show it to nobody.")
        self._show_link(reveal(channel.url))
        return channel

    def _paired_bot(self) -> Channel:
        _require_tls(self._server or "")
        self._talk.say("In Telegram, send /newbot to @BotFather. Guardian needs a bot of its own on each machine.")
        token = (self._talk.ask("The bot's token:", secret=True, needed=True) or "").strip("\"'`")
        if not _BOT_TOKEN.fullmatch(token):
            raise UserError("a bot's token is digits, a colon and letters, as @BotFather gives it.")
        channel, code = Channel("telegram", token=Secret(token), api=self._server), telegram.pairing_code()
        if paired := next((known for known in self._known if known.token == channel.token), None):
            return paired
        try:
            bot = telegram.bot_name(channel)
            self._talk.say(f"Open this link and tap Start, or send @{bot} the code {code}.")
            self._show_link(f"https://t.me/{bot}?start={code}")
            self._talk.say("Waiting for the code...")
            user = telegram.pair(channel, code, _PAIRING_SECONDS)
        except DeliveryError as error:
            raise UserError(f"the bot could not be paired: {error}.") from None
        if user is None:
            raise UserError(f"the code did not arrive within {span(_PAIRING_SECONDS)}.")
        self._talk.say(f"Paired with user {user}. Nobody else can use the bot.")
        return replace(channel, user=user)

    def _show_link(self, link: str) -> None:
        """The code has its own colours, since a light terminal would invert it. The link is never wrapped."""
        code = io.StringIO()
        segno.make_qr(link, error="l").terminal(code, compact=True, border=2)
        for line in code.getvalue().splitlines():
            self._talk.out.print(Text.assemble("  ", (line, "bright_white on black")), soft_wrap=True)
        self._talk.out.print(Text(link), soft_wrap=True)


def with_tls(address: str) -> str:
    """Of the public ntfy server, which is known to have it."""
    return _NTFY_WITHOUT_TLS.sub(r"\1s://", address)


def _require_tls(server: str) -> None:
    if exposure.is_cleartext_url(server):
        raise UserError("that server's address has no TLS; write it with https://.")


def _channel_at(address: str) -> Channel:
    from guardian.channels import apprise  # heavy

    if _NTFY_TOPIC.fullmatch(address):
        return Channel("ntfy", url=Secret(address))
    if len(address.split()) == 1 and address.isprintable():
        if apprise.understands(address):
            return Channel("apprise", url=Secret(address))
        if address.lower().startswith(("http://", "https://")):
            return Channel("webhook", url=Secret(address))
    raise UserError(
        "that is no address to which Guardian can send. Write `telegram`, `ntfy`, `desktop`, an address"
        " such as https://ntfy.sh/a-topic-of-your-own, any URL that Apprise knows, or a webhook's."
    )
