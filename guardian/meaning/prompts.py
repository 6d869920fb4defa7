"""A prompt, read once for all the trackers."""

from msgspec import Struct

from guardian.events import Prompt
from guardian.meaning.cues import Cue, Cues
from guardian.meaning.facts import Fact, read_facts
from guardian.meaning.patience import asks_for_repetition
from guardian.meaning.speakers import Speaker, attribute
from guardian.model.findings import Clue
from guardian.text import prose
from guardian.text.excerpt import Excerpt
from guardian.text.words import Words, keywords

_NO_GOAL = Cues(
    Cue(r"ok(?:ay)?|y(?:es|ep|eah|up)?|sure|no(?:pe)?", "OK", "yes!", "No."),
    Cue(r"(?:(?:looks|sounds) )?(?:good|great|fine)|nice|perfect|lgtm|thanks?(?: you)?", "Looks good, thanks"),
    Cue(r"go(?: ahead| on)?|carry on|keep going|continue|proceed|resume|next|do (?:it|that)", "go ahead"),
    Cue(r"try again|retry", "Try again."),
    Cue(r"please|and|now", "and now?"),
    Cue(r"s[íi]|sim|não|vale|dale|sigue|adelante|contin[úu][ae]r?|gracias|obrigad[oa]|por favor", "Sí, continúa"),
    Cue(r"ja|nein|(?:mach )?weiter(?:machen)?|danke|bitte|oui|non|vas-y|d'accord|merci", "Ja, weiter", "oui merci"),
    Cue(r"да|нет|ок|хорошо|давай|дальше|продолж(?:ай|и|ить)(?:те)?|спасибо", "Да, давай дальше"),
    Cue(r"[请請]?(?:继续|繼續)|好|是|[对對]|嗯|行|可以|不[是要用对]?|谢谢|下一步|重试|[的了吧啊]", "好的，继续吧"),
    Cue(
        r"はい|いいえ|うん|了解|続[けき][てを]?|続行|進めて|お願い(?:します)?|ください|ありがとう",
        "はい、続けてください",
    ),
    Cue(r"네|예|응|아니[요오]?|좋아요?|계속|진행|해 ?(?:줘|주세요)?", "네, 계속해 주세요"),
    within=r"^(?:\W*+{}(?![a-zа-я])){1,6}\W*$",
    unlike=["Continue with the parser", "go to the next file", "note this", "重写登录页面", "удали да"],
)
_NO_GOAL_CHARS = 80
_MAX_CHARS_WITH_FACTS = 1500  # longer prompts are task descriptions or pasted documents
_QUESTION = Cues(
    Cue(r"what|why|how|where|which|who", "why is it slow"),
    Cue(r"is|are|does|did|do (?:we|you|i)|should", "do we need it"),
    within=r"^{}\b",
    unlike=["Do the rest", "Isolate the test"],
)


class Request(Struct, frozen=True):
    line: int
    at: float
    text: str
    """The task, with whatever was pasted into it, but without envelopes and attached files."""
    words: Words
    speaker: Speaker
    assent: bool
    """It sets no new goal: "OK", "no", "continue", or a harness that sends the model back to work."""
    inherited: bool
    """From before a fork. Its goal and rules hold, but any trouble that it shows was the parent's."""
    sentences: list[str]
    """The person's own words. No other speaker has any."""
    questions: list[str]
    facts: list[Fact]
    wants_repetition: bool
    """It asks for polling, or for one thing many times."""

    @property
    def human(self) -> bool:
        return self.speaker == "person"

    @property
    def resumes(self) -> bool:
        """A Stop hook or a notice from background work, with which the turn goes on."""
        return self.speaker == "harness" and self.assent

    @property
    def clue(self) -> Clue:
        return Clue(self.line, Excerpt(self.text))


def read_request(prompt: Prompt, line: int, at: float) -> Request:
    speaker, said, continues = attribute(prompt)
    sentences = prose.sentences(said) if speaker == "person" else []
    text = said[: prose.MAX_CHARS]
    assent = continues or _sets_no_goal(text)
    questions = [*filter(_is_question, sentences)]
    facts = read_facts(sentences, questions, line, at) if len(text) <= _MAX_CHARS_WITH_FACTS else []
    return Request(
        line,
        at,
        text,
        keywords(text),
        speaker,
        assent,
        prompt.inherited,
        sentences,
        questions,
        facts,
        wants_repetition=not assent and asks_for_repetition(text),
    )


def _is_question(sentence: str) -> bool:
    return sentence.endswith(("?", "？")) or bool(_QUESTION.search(sentence))


def _sets_no_goal(text: str) -> bool:
    return not text or (len(text) < _NO_GOAL_CHARS and bool(_NO_GOAL.search(text)))
