"""Turns that no person started and that get nowhere: a Stop hook, a goal, a heartbeat or another agent."""

from collections.abc import Iterator

from msgspec import Struct, field

from guardian.events import Reply
from guardian.meaning.happenings import TurnClosed
from guardian.meaning.output import result_checksum
from guardian.meaning.patience import PACE_SECONDS
from guardian.meaning.progress import Headway
from guardian.meaning.prompts import Request
from guardian.meaning.steps import Step
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.states.erosion import Erosion
from guardian.states.runaways.streak import CALM_SECONDS, Boundary, Rounds
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last
from guardian.text.words import Words, checksum, keywords

_NEWS_WORDS, _NEWS_SHARE = 5, 1 / 3
_REPLY_CHARS, _WORDS_KEPT, _TEXTS_KEPT = 1000, 500, 20
_REPORTS = ("<task-notification", "<subagent_notification")  # of background work that has ended


class Exchange(Struct):
    """What has been said in these turns, so that a real exchange is told from mere acknowledgements."""

    words: Words = set()
    texts: list[int] = []
    new_words: int = 0
    news: bool = False
    """In this turn, something was said with many new words."""
    repeated: bool = False
    """In this turn, something was said word for word as before."""

    def begin_turn(self) -> None:
        self.new_words, self.news, self.repeated = 0, False, False
        if len(self.words) > _WORDS_KEPT:
            self.words.clear()

    def learn(self, words: Words) -> int:
        new = len(words - self.words)
        self.news = self.news or new >= max(_NEWS_WORDS, _NEWS_SHARE * len(words))
        self.words |= words
        return new

    def hear(self, text: str) -> None:
        text = text[:_REPLY_CHARS]
        words, mark = keywords(text), result_checksum(text)
        self.new_words += self.learn(words)
        if mark in self.texts:
            self.repeated = True
        else:
            keep_last(self.texts, mark, _TEXTS_KEPT)


class MachineTurn(Struct):
    """A turn that a machine began, until it is judged."""

    clue: Clue
    replied: bool = False


class RepromptTracker(Tracker):
    rounds: Rounds = field(default_factory=Rounds)
    turn: MachineTurn | None = None
    exchange: Exchange = field(default_factory=Exchange)
    prompt: int = 0
    closed_at: float | None = None
    repetition_asked: bool = False

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        self._judge(view)
        rest = None if self.closed_at is None else request.at - self.closed_at
        prompt = checksum(request.text)
        # Some hooks and scripts write in the person's name, but nobody retypes a prompt within a second of the answer.
        resent = prompt == self.prompt and rest is not None and rest < 1
        typed = request.human and not resent
        self.closed_at, self.prompt = None, prompt
        if typed and not request.assent:
            self.repetition_asked, self.exchange = request.wants_repetition, Exchange()
        if typed or request.inherited or (rest or 0) >= self._calm_seconds or request.text.startswith(_REPORTS):
            self.rounds.idle = None
            return
        if not self.rounds.idle:
            self.rounds.start = Boundary.here(view)
        self.turn = MachineTurn(request.clue)
        self.exchange.begin_turn()
        self.exchange.hear(request.text)

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if self.turn and reply.final:
            self.turn.replied = True
            self.exchange.hear(reply.text)
            if reply.text:
                self.turn.clue = Clue(view.line, Excerpt(reply.text))

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        """A few lines of prose may be the very work, if they say something new."""
        if self.turn and step.gain == "noted" and step.call.kind == "edit":
            self.exchange.learn(step.call.words)

    @hears(TurnClosed)
    def on_turn_closed(self, closed: TurnClosed, view: View) -> None:
        self.closed_at = view.now
        self._judge(view)

    def findings(self, view: View) -> Iterator[Finding]:
        if idle := self.rounds.standing(view):
            signal = f"{plural(idle.count, 'turn')} that no person started made no progress{idle.cost}"
            grave = idle.weight >= view.settings.states.erosion.urgent_attempts
            yield idle.finding(Kind.PROMPT_LOOP, signal, Erosion(int(idle.weight)).score(), grave)

    @property
    def _calm_seconds(self) -> float:
        return PACE_SECONDS if self.repetition_asked else CALM_SECONDS

    def _judge(self, view: View) -> None:
        ended, self.turn = self.turn, None
        if ended is None:
            return
        work, exchange = self.rounds.work(view), self.exchange
        if not (ended.replied or work.steps):  # a model that never answers is blocked, not looping
            return
        if exchange.news:
            work.add("learned")
        headway = work.headway
        if headway is Headway.NONE and (exchange.new_words or not exchange.repeated):
            headway = Headway.LITTLE
        if work.waited_seconds >= PACE_SECONDS:  # a turn that waits for something sets its own calm pace
            headway = Headway.SOME
        end = Boundary.here(view)
        self.rounds.judge(headway, ended.clue, end)
        self.rounds.start = end
