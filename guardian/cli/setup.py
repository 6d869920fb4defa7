"""From nothing to a test alert. Every question is asked, and the channel tried, before anything is changed."""

import os
import sys
import time
from argparse import ArgumentParser, Namespace
from collections import Counter

from rich.text import Text

from guardian import channels, config
from guardian.channels.message import Message, title_of
from guardian.cli.inputs import Inputs, with_progress
from guardian.engine.replay import replay
from guardian.errors import UserError
from guardian.install import service
from guardian.install.clients import CLIENTS
from guardian.install.config_file import ConfigFile
from guardian.install.hooks import AgentSettings
from guardian.model.paths import state_folder
from guardian.model.settings import Channel, Secret, Settings
from guardian.render.terminal import Terminal
from guardian.text import plural
from guardian.text.times import DAY, local, parse_time

_TEST = Message("Guardian: test alert", text="This is where you will hear that an agent loops, hangs or waits for you.")
_ADDRESSES = """\
  desktop                              a notification on this machine
  ntfys://ntfy.sh/a-topic-of-your-own  your phone, with the ntfy app; whoever guesses the topic can read it
  any other Apprise URL                Slack, Discord, Telegram, e-mail and more
  https://...                          a webhook"""
_SHOWN_ALERTS = 8


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--notify", metavar="URL", help="where alerts go: an Apprise URL, a webhook or `desktop`")
    parser.add_argument("--hooks", action="store_true", help="install the hook in each agent that is found")
    parser.add_argument("--no-service", action="store_true", help="do not install the service")
    parser.add_argument("--yes", action="store_true", help="ask nothing; hooks then need --hooks")


def run(options: Namespace) -> int:
    return _Setup(options).run()


class _Setup:
    def __init__(self, options: Namespace) -> None:
        self._options, self._out = options, Terminal()
        self._path = config.config_path(options.config)
        self._settings = config.load(self._path) if os.path.lexists(self._path) else Settings()
        self._inputs = Inputs(self._settings, options)
        self._failed = False

    def run(self) -> int:
        given = None if self._options.notify is None else channel_for(self._options.notify)
        self._show_agents()
        try:
            addition = self._choose_channel(given)
        except UserError as error:
            raise UserError(f"{error} Nothing was changed.") from None
        agents = self._choose_hooks()

        self._heading("Setting up")
        if addition:
            addition.write()
            self._say(f"Added the channel to {self._path}.")
        self._install_service()
        for agent in agents:
            self._install_hook(agent)
        self._show_last_week()
        self._out.say()
        if self._failed:
            self._out.say("Not everything worked; see above. `guardian setup` is safe to repeat.")
        else:
            self._out.say("Done. `guardian status` shows who needs you, and `guardian doctor` checks the set-up.")
        return int(self._failed)

    def _show_agents(self) -> None:
        self._out.say(Text("Agents", "bold"))
        found = Counter(transcript.source.name for transcript in self._inputs.discovered(quietly=True))
        for name, count in found.most_common():
            self._say(f"{name}: {plural(count, 'transcript')}")
        if not found:
            self._say("None yet. Guardian finds an agent as soon as that writes a transcript.")
        if not self._settings.enabled:
            self._fail(f"Guardian is switched off. Set `enabled: true` in {self._path}.")

    def _choose_channel(self, given: Channel | None) -> ConfigFile | None:
        self._heading("Alerts")
        if given:
            return self._try(given)
        if existing := [channel for channel in self._settings.alerts.channels if channel.enabled]:
            for channel in existing:
                try:
                    self._send_test(channel)
                except UserError as error:
                    self._fail(_sentence(error))
            return None
        if not self._options.yes:
            print(_ADDRESSES)
        while address := self._ask("Where should alerts go? (Enter: only to the log)"):
            try:
                return self._try(channel_for(address))
            except UserError as error:
                if not sys.stdin.isatty():
                    raise
                self._say(_sentence(error))
        self._say("Alerts go only to the log, which `guardian tail` prints. --notify adds a channel.")
        return None

    def _try(self, channel: Channel) -> ConfigFile | None:
        for known in self._settings.alerts.channels:
            if (known.type, known.url) == (channel.type, channel.url):
                if not known.enabled:
                    raise UserError(f"that channel is in {self._path} already, with `enabled: false`.")
                self._send_test(known)
                return None
        addition = ConfigFile(self._path)
        addition.add_channel(channel)
        self._send_test(channel)
        return addition

    def _send_test(self, channel: Channel) -> None:
        name = channel.name or channel.type
        if error := channels.send(channel, _TEST):
            raise UserError(f"the test alert to the {name} channel failed: {error}.")
        self._say(f"Sent a test alert to the {name} channel.")

    def _choose_hooks(self) -> list[str]:
        """A hook that is there already is brought up to date."""
        present = [agent for agent in CLIENTS if AgentSettings(agent).path.parent.is_dir()]
        if not present:
            return []
        self._heading("Hooks")
        chosen = []
        for agent in present:
            try:
                if AgentSettings(agent).has_hook() or self._options.hooks or self._wants_hook(agent):
                    chosen.append(agent)
            except UserError as error:
                self._fail(str(error))
        for agent in present:
            self._say(f"{agent}: {'yes' if agent in chosen else f'no; later, `guardian hook install {agent}`'}")
        return chosen

    def _wants_hook(self, agent: str) -> bool:
        question = f"A hook in {AgentSettings(agent).path} adds {CLIENTS[agent].adds}. Install it? [y/N]"
        while (answer := self._ask(question).lower()) not in ("", "n", "no", "y", "yes"):
            self._say("Answer y or n.")
        return answer.startswith("y")

    def _install_service(self) -> None:
        if self._options.no_service:
            self._say("No service, so nothing is watched until you start `guardian run`.")
            return
        try:
            service.install(self._path, config.load(self._path))
        except UserError as error:
            self._fail(f"The service was not installed: {error}")
        else:
            self._say(f"The service is started, and starts at each login. {service.manager().logout_hint() or ''}")

    def _install_hook(self, agent: str) -> None:
        settings = AgentSettings(agent)
        if settings.install(state_folder(self._settings)):
            self._say(f"Installed the hook in {settings.path}. {CLIENTS[agent].then}")
        else:
            self._say(f"The hook in {settings.path} is up to date.")

    def _show_last_week(self) -> None:
        since = time.time() - 7 * DAY
        if not (recent := self._inputs.discovered(since, quietly=True)):
            return
        self._heading("The last week")
        sessions, urgent = 0, []
        for story in replay(with_progress(recent), self._settings, self._inputs.on_error, since=since):
            sessions += 1
            news = (alert for alert in story.alerts if alert.urgent and alert.event != "resolved")
            urgent += [(at, title_of(alert)) for alert in news if (at := parse_time(alert.ts) or 0) >= since]
        self._say(f"{plural(sessions, 'session')} would have sent you {plural(len(urgent), 'alert')}.")
        if len(urgent) > _SHOWN_ALERTS:
            self._say(f"The latest {_SHOWN_ALERTS}:")
        for at, title in sorted(urgent)[-_SHOWN_ALERTS:]:
            self._out.say(f"{local(at, '%a %H:%M')}  {title}", 4)

    def _ask(self, question: str) -> str:
        """With --yes, or with no answers left in a pipe, the default."""
        if self._options.yes:
            return ""
        try:
            return input(f"  {question} ").strip()
        except EOFError:
            print()
            if sys.stdin.isatty():
                raise KeyboardInterrupt from None
            return ""

    def _heading(self, title: str) -> None:
        self._out.say()
        self._out.say(Text(title, "bold"))

    def _say(self, text: str) -> None:
        for line in text.splitlines():
            self._out.say(line, 2)

    def _fail(self, why: str) -> None:
        self._failed = True
        self._say(why)


def _sentence(error: UserError) -> str:
    return str(error)[:1].upper() + str(error)[1:]


def channel_for(address: str) -> Channel:
    """An error does not quote the address, which may hold a credential."""
    address = address.strip().strip("\"'")
    if address.lower() == "desktop":
        return Channel("desktop")
    from guardian.channels import apprise  # heavy

    if len(address.split()) == 1 and address.isprintable():
        if apprise.understands(address):
            return Channel("apprise", url=Secret(address))
        if address.lower().startswith(("http://", "https://")):
            return Channel("webhook", url=Secret(address))
    raise UserError(
        "that is no address to which Guardian can send. Write `desktop`, a URL that Apprise knows,"
        " such as ntfys://ntfy.sh/a-topic-of-your-own, or a webhook's https:// address."
    )
