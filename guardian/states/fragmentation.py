"""Context fragmentation: how many of the user's subjects are open at once.

A topic is finished by an answer unless there is a sign that it is not. The signs are English, so a
conversation in another language keeps few topics open.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from guardian.events import Reply
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.happenings import CallMade, TurnClosed
from guardian.meaning.prompts import Request
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.model.scores import Score, Term
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last
from guardian.text.times import HOUR
from guardian.text.words import Words, keywords, share

_MIN_WORDS = 3  # fewer make a follow-up, such as "commit and push"
_BELONGS = 0.25
_MAX_TOPICS, _MAX_WORDS = 10, 300
_EXPIRY_PROMPTS, _EXPIRY_SECONDS = 8, 3 * HOUR
_BRIEF_CHARS = 120
_UNFINISHED = Cues(
    Cue(r"remains?\b(?! (?:the|un))|more to (?:do|come)|come back to", "more remains"),
    Cue(r"not (?:yet )?(?:done|finished|complete)|unfinished|in progress|pending", "it is not done"),
    Cue(r"still (?:need|working|open|to do|fail)", "i still need the logs"),
    Cue(r"partly|partially|halfway|first (?:pass|draft|part)", "here is a first draft"),
    Cue(r"started (?:on|work)|working on|looking into", "i am looking into it"),
    within=" {}",
    flags=re.NOFLAG,
    unlike=["the api remains the same", "depending on the flag"],
)
_FINISHED = Cues(
    Cue(r"done|complete|pass|ready|sent|\w{3,}ed", "done.", "renamed it."),
    Cue(r"understood|ok", "ok."),
    Cue(r"here|now|is|are|has|have", "the logo is in assets/."),
    within=r"\b{}\b",
    flags=re.NOFLAG,
    unlike=["i will look at that.", "on it."],
)
_ENGLISH = Cues(Cue(r"\b(?:the|my|our|for|and|with|please)\b", "fix the parser"), unlike=["corrige el redondeo"])
_POLITE = Cues(Cue(r"\A(?:can|could|would|will) you\b", "could you fix it?"), unlike=["why would you do that?"])
_PUT_AWAY = Cues(
    Cue(r"park|shelve|defer|postpone|for later", "park the logo"),
    Cue(r"forget|drop|never mind", "never mind the speech"),
    Cue(r"(?:is|are|'s) (?:done|finished|solved)", "the tour is done"),
    within=r"\b{}\b",
    unlike=["add a dropdown", "finish the parking page"],
)


class Fragmentation(Struct, frozen=True):
    topics: int = 0
    interleaved: bool = False
    unresolved_topics: int = 0
    finished_topics: int = 0

    def score(self) -> Score:
        return Score.of(
            Term("active topics", min(18 * self.topics, 100)),
            Term("topics interleaved", 10 if self.interleaved else 0),
            Term("topics left unresolved", 5 * self.unresolved_topics),
            Term("topics finished or deferred", -15 * self.finished_topics),
        )

    def signal(self) -> str:
        return f"{plural(self.topics, 'topic')} open"


class Topic(Struct):
    clue: Clue
    words: Words
    prompt: int
    at: float
    open: bool = True
    revisited: bool = False
    question: bool = False
    """The user only asked something. Any answer closes such a topic, even one that speaks of work left to do."""


class FragmentationTracker(Tracker):
    topics: list[Topic] = []
    """The one in hand is last."""
    prompts: int = 0
    answered: int = 0
    expects_work: bool = False

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if not request.human or request.assent:
            return
        self.prompts += 1
        self.topics = [topic for topic in self.topics if self.prompts - topic.prompt <= _EXPIRY_PROMPTS]
        opening = request.text[:300].lower()
        question = _opens_with_question(request, within=1) and not _POLITE.search(opening)
        self.expects_work = bool(_ENGLISH.search(opening)) and not _opens_with_question(request, within=3)
        if _PUT_AWAY.search(opening) and len(request.text) < 300:
            for named in self.topics:
                if not named.words.isdisjoint(request.words):
                    named.open = False
            self.expects_work = False
        elif topic := self._topic_of(request):
            if topic.open and topic is not self.topics[-1]:
                topic.revisited = True
            topic.prompt, topic.at, topic.open = self.prompts, request.at, True
            topic.question = question
            self.topics = [*(other for other in self.topics if other is not topic), topic]
        elif not request.facts:
            clue = Clue(request.line, Excerpt(request.text, 60))
            topic = Topic(clue, words=set(), prompt=self.prompts, at=request.at, question=question)
            keep_last(self.topics, topic, _MAX_TOPICS)
        self._learn(request.words)

    @hears(CallMade)
    def on_call(self, made: CallMade, view: View) -> None:
        self.expects_work = False
        self._learn(made.call.words)

    @hears(Reply)
    def on_reply(self, reply: Reply, view: View) -> None:
        if reply.final:
            self._on_answer(reply.text)

    def _on_answer(self, text: str) -> None:
        asked, self.answered = [topic for topic in self.topics if topic.prompt > self.answered], self.prompts
        if not self.topics or self.topics[-1].prompt != self.prompts:
            return
        asked = asked or self.topics[-1:]
        brief = len(text) < _BRIEF_CHARS
        closing = f" {text[-2 * _BRIEF_CHARS :].lower()}"
        only_acknowledged = self.expects_work and brief and not _FINISHED.search(closing)
        unfinished = only_acknowledged or bool(_UNFINISHED.search(closing))
        for topic in self.topics[-1:] if brief else asked:  # prompts typed while the agent worked share one answer
            topic.open = unfinished and (brief or not topic.question)
        if not brief:
            self._learn(keywords(text[:500]))

    @hears(TurnClosed)
    def on_turn_closed(self, closed: TurnClosed, view: View) -> None:
        """The user who presses Escape has put the topic aside."""
        if closed.interrupted and self.topics:
            self.topics[-1].open = False

    def open_topics(self, now: float) -> list[Topic]:
        return [topic for topic in self.topics if topic.open and now - topic.at < _EXPIRY_SECONDS]

    def findings(self, view: View) -> Iterator[Finding]:
        if not (topics := self.open_topics(view.now)):
            return
        counters = Fragmentation(
            len(topics),
            interleaved=len(topics) > 1 and any(topic.revisited for topic in topics),
            unresolved_topics=max(0, len(topics) - 1),
            finished_topics=sum(not topic.open and self.prompts - topic.prompt < 2 for topic in self.topics),
        )
        names = [part for topic in topics for part in ("; ", topic.clue.text)][1:]
        yield Finding(
            Kind.MANY_TOPICS, counters.signal(), counters.score(), tuple(names), tuple(t.clue for t in topics[-6:])
        )

    def _topic_of(self, request: Request) -> Topic | None:
        if not self.topics:
            return None
        best = max(reversed(self.topics), key=lambda topic: share(request.words, topic.words))
        if share(request.words, best.words) >= _BELONGS:
            return best
        return self.topics[-1] if len(request.words) < _MIN_WORDS else None

    def _learn(self, words: Words) -> None:
        if self.topics and (topic := self.topics[-1]).prompt == self.prompts:
            if len(topic.words) < _MAX_WORDS:
                topic.words |= words


def _opens_with_question(request: Request, within: int) -> bool:
    return bool(request.questions) and request.questions[0] in request.sentences[:within]
