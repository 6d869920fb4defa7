"""From nothing to a complete set-up. Every question is asked, and the channel tried, before anything is changed."""

import re
import time
from argparse import ArgumentParser, Namespace
from collections import Counter
from contextlib import suppress

from rich.table import Column, Table
from rich.text import Text

from guardian import channels, config
from guardian.channels import ntfy
from guardian.channels.message import Message
from guardian.channels.wording import title_of
from guardian.cli.inputs import Inputs, with_progress
from guardian.cli.interview import Interview, capitalised
from guardian.cli.new_channel import OTHERS, PHONES, ChannelChooser, with_tls
from guardian.cli.options import typed
from guardian.cli.setup_summary import what_reaches
from guardian.config.values import KINDS
from guardian.engine.replay import replay
from guardian.errors import UserError
from guardian.install import ledger, service
from guardian.install.config_draft import ConfigDraft
from guardian.install.hooks import AgentSettings, present_agents
from guardian.model.paths import state_folder
from guardian.model.settings import Channel, Settings
from guardian.store.overview import Overview
from guardian.text import plural
from guardian.text.quantities import show_duration
from guardian.text.times import DAY, MINUTE, local, parse_time

_TEST = Message("Guardian: test alert", text="This is where you will hear that an agent loops, hangs or waits for you.")
_LONG_TURN = 10 * MINUTE
_MORNING = "0 7 * * *"
_SHOWN_ALERTS = 8


def arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--notify", metavar="WHERE", help="`telegram`, `ntfy`, `desktop`, an Apprise URL or a webhook")
    add("--server", metavar="URL", help="for `ntfy` or `telegram`: a server of your own")
    add("--answers", action="store_true", help="take answers from the phone")
    add("--hooks", action="store_true", help="install the hook in each agent that is found")
    add("--finished-after", type=typed(KINDS["delay"].parse), metavar="TIME", help="tell when a turn this long ends")
    add("--digest", type=typed(_daily_at), metavar="HH:MM", help="send a digest each day at this time")
    add("--no-service", action="store_true", help="do not install the service")
    add("--yes", action="store_true", help="ask nothing, and add only what the other flags name")


def run(options: Namespace) -> int:
    service.adopt_variables()
    return _Setup(options).run()


def _daily_at(text: str) -> str:
    if not (found := re.fullmatch(r"([01]?\d|2[0-3])(?:[:.]([0-5]\d))?", text.strip())):
        raise ValueError("write a local time on the 24-hour clock, such as 07:00")
    return f"{int(found[2] or 0)} {int(found[1])} * * *"


class _Setup:
    def __init__(self, options: Namespace) -> None:
        self._options, self._talk = options, Interview(asks=not options.yes)
        self._file = ConfigDraft(config.config_path(options.config))
        self._inputs = Inputs(self._settings, options)

    @property
    def _settings(self) -> Settings:
        return self._file.settings

    @property
    def _channels(self) -> list[Channel]:
        return [channel for channel in self._settings.alerts.channels if channel.enabled]

    @property
    def _phones(self) -> list[Channel]:
        return [channel for channel in self._channels if channel.type in PHONES]

    def run(self) -> int:
        self._show_agents()
        try:
            self._choose_channel()
            self._offer_answers()
            agents = self._choose_hooks()
            self._offer_news()
        except UserError as error:
            raise UserError(f"{error} Nothing was changed.") from None

        self._talk.heading("Setting up")
        if self._file.write():
            self._talk.say(f"Wrote {self._file.path}.")
            with suppress(OSError):  # the daemon would make it, but not list it for `uninstall`
                ledger.make_folder(state_folder(self._settings).parent)
        is_started = self._install_service()
        for agent in agents:
            self._install_hook(agent)
        self._show_last_week()
        self._sum_up(is_started)
        return int(self._talk.failed)

    def _show_agents(self) -> None:
        self._talk.out.say(Text("Agents", "bold"))
        found = Counter(transcript.source.name for transcript in self._inputs.discovered(quietly=True))
        for name, count in found.most_common():
            self._talk.say(f"{name}: {plural(count, 'transcript')}")
        if not found:
            self._talk.say("None yet. Guardian finds an agent as soon as that writes a transcript.")
        if not self._settings.enabled:
            self._talk.fail(f"Guardian is switched off. Set `enabled: true` in {self._file.path}.")

    def _choose_channel(self) -> None:
        self._talk.heading("Alerts")
        for channel in self._channels:
            if (address := channel.url and channel.url.value) and with_tls(address) != address:
                with self._talk.step():
                    self._file.change_channel(channel, "url", with_tls(address))
                    self._talk.say(f"The {channel.name} channel sent without TLS, and will now use it.")
        if self._options.notify is not None:
            self._add(self._options.notify)
        elif self._channels:
            for channel in self._channels:
                with self._talk.step():
                    self._send_test(channel)
        elif not self._ask_for_channel("Where should alerts go? (Enter: only to the log)", PHONES | OTHERS):
            self._talk.say("Alerts go only to the log, which `guardian tail` prints. --notify adds a channel.")

    def _ask_for_channel(self, question: str, choices: dict[str, str]) -> bool:
        if self._talk.asks:
            menu = Table.grid(Column(no_wrap=True, style="bold"), Column(), padding=(0, 2))
            for word, meaning in choices.items():
                menu.add_row(f"    {word}", meaning)
            self._talk.say(question)
            self._talk.out.print(menu)
        while answer := self._talk.ask(">"):
            try:
                self._add(answer)
            except UserError as error:
                if not self._talk.is_terminal:
                    raise
                self._talk.say(f"{capitalised(str(error))} Try again, or press Enter to go on.")
            else:
                return True
        return False

    def _add(self, answer: str) -> None:
        channel = ChannelChooser(self._talk, self._settings.alerts.channels, self._options.server).choose(answer)
        if not channel.enabled:
            raise UserError(f"that channel is in {self._file.path} already, with `enabled: false`.")
        draft = self._file.copy()
        self._send_test(channel if channel in self._settings.alerts.channels else draft.add_channel(channel))
        self._file = draft

    def _send_test(self, channel: Channel) -> None:
        if error := channels.send(channel, _TEST):
            raise UserError(f"the test alert to the {channel.name} channel failed: {error}.")
        self._talk.say(f"Sent a test alert to the {channel.name} channel.")

    def _offer_answers(self) -> None:
        if not (self._options.answers or (self._talk.asks and self._channels)):
            return
        is_wanted = self._options.answers
        if not self._phones:
            self._talk.heading("Answers")
            question = "To answer an agent from your phone, add one of these. (Enter: not now)"
            is_wanted |= self._ask_for_channel(question, PHONES)
        if not self._phones:
            if self._options.answers:
                raise UserError("--answers needs a channel that takes them: --notify telegram, or --notify ntfy.")
            return
        phone = self._phones[-1]
        question = f"Answer agents from {phone.name}? Whoever can use it on your phone then answers as you."
        if not phone.answers and (is_wanted or self._talk.agrees(question, usually=True)):
            self._take_answers(phone)

    def _take_answers(self, phone: Channel) -> None:
        if phone.type == "ntfy" and (fault := ntfy.answer_fault(phone)):
            self._talk.fail(f"Answers stay off, since {fault}.")
        else:
            self._file.change_channel(phone, "answers", True)

    def _choose_hooks(self) -> list[AgentSettings]:
        """A hook that is there already is brought up to date."""
        chosen = []
        if agents := present_agents():
            self._talk.heading("Hooks")
        for agent in agents:
            with self._talk.step():
                name, is_needed = agent.client.name, any(channel.answers for channel in self._channels)
                question = f"A hook in {name} adds {agent.client.adds}. Install it in {agent.path}?"
                if agent.has_hook() or self._options.hooks:
                    self._talk.say(f"{name}: yes")
                elif not self._talk.agrees(question, usually=is_needed):
                    self._talk.say(f"{name}: no; later, `guardian hook install {name}`")
                    continue
                chosen.append(agent)
        return chosen

    def _offer_news(self) -> None:
        """Of work that went well, which is no alert."""
        after, schedule = self._options.finished_after, self._options.digest
        offers_finished = after is None and self._settings.alerts.finished_after is None
        offers_digest = schedule is None and not self._settings.digests
        if self._talk.asks and self._channels and (offers_finished or offers_digest):
            self._talk.heading("News")
            question = f"Hear when a turn of {show_duration(_LONG_TURN)} or more has finished?"
            if offers_finished and self._talk.agrees(question, usually=True):
                after = _LONG_TURN
            if offers_digest and self._talk.agrees("Get a digest of the last day each morning at 07:00?", usually=True):
                schedule = _MORNING
        if after not in (None, self._settings.alerts.finished_after):
            self._file.set_finished_after(show_duration(after))
        if schedule:
            self._file.set_digest("morning", schedule)

    def _install_service(self) -> bool:
        """Whether a daemon of this release now runs."""
        if self._options.no_service:
            view = Overview.read(self._settings, time.time())
            if view.outdated:
                self._talk.fail("No service. A daemon of another release is running; restart it.")
            else:
                self._talk.say("No service, as you asked.")
            return view.running and not view.outdated
        with self._talk.step("The service was not installed: "):
            service.install(self._file.path, self._settings)
            self._talk.say(f"The service is started, and starts at each login. {service.manager().logout_hint() or ''}")
            return True
        return False

    def _install_hook(self, agent: AgentSettings) -> None:
        with self._talk.step("The hook was not installed: "):
            if agent.install(state_folder(self._settings)):
                self._talk.say(f"Installed the hook in {agent.path}. {agent.client.afterwards}")
            else:
                self._talk.say(f"The hook in {agent.path} is up to date.")
            if switch := agent.switched_off_by():
                self._talk.fail(f"It will not run, because of {switch}.")

    def _show_last_week(self) -> None:
        since = time.time() - 7 * DAY
        if not (recent := self._inputs.discovered(since, quietly=True)):
            return
        self._talk.heading("The last week")
        sessions, urgent = 0, []
        for story in replay(with_progress(recent), self._settings, self._inputs.on_error, since=since):
            sessions += 1
            news = (alert for alert in story.alerts if alert.urgent and alert.event != "resolved")
            urgent += [(at, title_of(alert)) for alert in news if (at := parse_time(alert.ts) or 0) >= since]
        self._talk.say(f"{plural(sessions, 'session')} would have sent you {plural(len(urgent), 'alert')}.")
        if len(urgent) > _SHOWN_ALERTS:
            self._talk.say(f"The latest {_SHOWN_ALERTS}:")
        for at, title in sorted(urgent)[-_SHOWN_ALERTS:]:
            self._talk.say(f"{local(at, '%a %H:%M')}  {title}", 4)

    def _sum_up(self, is_started: bool) -> None:
        talk = self._talk
        talk.heading("What will reach you" if is_started else "What will reach you, once you start `guardian run`")
        for channel in self._channels:
            talk.say(f"On {channel.name}:")
            talk.bullets(what_reaches(channel, self._settings))
        if all(channel.type == "desktop" for channel in self._channels):
            talk.say("Nothing on your phone. `guardian setup --notify telegram`, or `ntfy`, changes that.")
        talk.out.say()
        talk.out.say(
            "Not everything worked; see above. `guardian setup` is safe to repeat."
            if talk.failed
            else "Done. `guardian status` shows who needs you, and `guardian doctor` checks the set-up."
        )
