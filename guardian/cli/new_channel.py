"""For `setup`: from a word or an address to a channel. No error quotes an address, which may hold a credential."""

import re
from dataclasses import replace

import segno
from rich.text import Text

from guardian.channels import exposure, telegram
from guardian.channels.base import DeliveryError, reveal
from guardian.channels.topics import Topic, made_up_topic
from guardian.cli.dialogue import Dialogue
from guardian.errors import UserError
from guardian.model.settings import Channel, Secret
from guardian.text.times import MINUTE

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


def new_channel(answer: str, server: str | None, talk: Dialogue) -> Channel:
    answer = answer.strip().strip("\"'")
    match answer.lower():
        case "desktop":
            return Channel("desktop")
        case "telegram":
            return _paired_bot(server, talk)
        case "ntfy":
            return _new_topic(server or _chosen_server(talk), talk)
    channel = _channel_at(with_tls(answer))
    if fault := exposure.fault_of(channel):
        raise UserError(f"{fault}.")
    if exposure.is_cleartext(channel):
        talk.say("That address has no TLS, so whoever carries its messages can read them.")
        if talk.asks and not talk.agrees("Use it all the same?", usually=False):
            raise UserError("give the address with TLS: `https://`, or for Apprise the scheme that ends in `s`.")
    return channel


def with_tls(address: str) -> str:
    """Of the public ntfy server, which is known to have it."""
    return _NTFY_WITHOUT_TLS.sub(r"\1s://", address)


def unguessable(channel: Channel, talk: Dialogue) -> Channel:
    """The channel itself, unless its topic is open to strangers and the user wants another."""
    if not exposure.has_guessable_topic(channel):
        return channel
    from guardian.channels import apprise  # heavy

    topic = apprise.topics(reveal(channel.url))[0] if channel.type == "apprise" else Topic.of(channel)
    if topic.has_login:
        return channel
    talk.say("Strangers could guess that topic and read it, so it would get no commands, errors or questions.")
    if talk.agrees("Make up a topic that nobody can guess, in its place?", usually=True):
        return _new_topic(topic.server, talk, may_need_login=False)
    talk.say("`guardian setup --notify ntfy` makes up a topic that nobody can guess.")
    return channel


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


def _chosen_server(talk: Dialogue) -> str:
    return talk.ask(f"Server (Enter: {_PUBLIC_NTFY}):") or _PUBLIC_NTFY


def _new_topic(server: str, talk: Dialogue, may_need_login: bool = True) -> Channel:
    server = with_tls(server if "://" in server else f"https://{server}").rstrip("/")
    asks_login = may_need_login and server != _PUBLIC_NTFY
    token = talk.ask("Access token (Enter: none):", secret=True) if asks_login else None
    topic = made_up_topic()
    channel = Channel("ntfy", url=Secret(f"{server}/{topic}"), token=Secret(token) if token else None)
    if fault := exposure.fault_of(channel):
        raise UserError(f"{fault}.")
    if exposure.is_cleartext(channel):
        raise UserError("that server's address has no TLS; write it with https://.")
    talk.say("Subscribe to this topic in the ntfy app. Its name is its password, so show it to nobody.")
    _show_link(f"{server}/{topic}", talk)
    return channel


def _paired_bot(server: str | None, talk: Dialogue) -> Channel:
    talk.say("In Telegram, send /newbot to @BotFather. Guardian needs a bot of its own on each machine.")
    token = talk.ask("The bot's token:", secret=True, needed=True) or ""
    if not _BOT_TOKEN.fullmatch(token := token.strip("\"'`")):
        raise UserError("a bot's token is digits, a colon and letters, as @BotFather gives it.")
    channel, code = Channel("telegram", token=Secret(token), api=server), telegram.pairing_code()
    if exposure.is_cleartext(channel):
        raise UserError("that server's address has no TLS; write it with https://.")
    try:
        bot = telegram.bot_name(channel)
        talk.say(f"Open this link and tap Start, or send @{bot} the code {code}.")
        _show_link(f"https://t.me/{bot}?start={code}", talk)
        talk.say("Waiting for the code...")
        user = telegram.pair(channel, code, _PAIRING_SECONDS)
    except DeliveryError as error:
        raise UserError(f"the bot could not be paired: {error}.") from None
    if user is None:
        raise UserError("the code did not arrive in ten minutes.")
    talk.say(f"Paired with user {user}. Nobody else can use the bot.")
    return replace(channel, user=user)


def _show_link(link: str, talk: Dialogue) -> None:
    """In its own colours, since a light terminal would show the code inverted. The link is never wrapped."""
    rows = [list(row) for row in segno.make_qr(link, error="l").matrix_iter(border=2)]
    for upper, lower in zip(rows[::2], [*rows[1::2], rows[-1]], strict=True):
        line = "".join("█▄▀ "[top + 2 * bottom] for top, bottom in zip(upper, lower, strict=True))
        talk.out.print(Text.assemble("  ", (line, "bright_white on black")), soft_wrap=True)
    talk.out.print(Text(link), soft_wrap=True)
