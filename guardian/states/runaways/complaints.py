"""A person who keeps reporting one failure. They are at the keyboard, so it is logged and wakes nobody."""

from collections.abc import Iterator

from msgspec import Struct

from guardian.meaning.cues import Cue, Cues
from guardian.meaning.output import error_checksums
from guardian.meaning.prompts import Request
from guardian.model.findings import Clue, Finding
from guardian.model.kinds import Kind
from guardian.states.erosion import Erosion
from guardian.states.tracker import Tracker, View, hears
from guardian.text import plural
from guardian.text.recent import keep_last

_PROMPTS_KEPT, _OPENING_SENTENCES = 6, 3
_STILL_FAILS = Cues(
    Cue(
        r"\bstill\b.{0,30}\b(?:fail|broken|error|crash|wrong|happen|same|red\b|not\b|no\b|\w+n'?t\b(?<!ant)(?<!ent))",
        "it still fails",
        "still didnt work",
        "still no",
        "it still looks the same",
    ),
    Cue(r"\bsame (?:error|problem|issue|failure|bug)", "same error as before"),
    Cue(r"\b(?:fail\w*|broke\w*|crash\w*) again", "the build failed again"),
    Cue(r"\b(?:did|does)(?:n'?t| not) (?:work|help|fix)", "that didn't work"),
    Cue(r"\bnot (?:fixed|working)|\bthat'?s not it\b", "it is not working", "no, that's not it"),
    Cue(r"^(?:no(?:pe)?\W+)?(?:no (?:change|difference|luck)|same (?:thing|result))\W*$", "Nope, same thing."),
    Cue(r"\bnothing (?:has )?changed", "I reloaded and nothing changed"),
    hints=("still", "same", "again", "no ", "not", "nt ", "n't "),
    unlike=["Log failed invoices.", "I still want the tests.", "Same thing for the export.", "No change to the API."],
)


class Complaint(Struct):
    errors: set[int]
    """The lines in it that name a failure."""
    complaint: Clue | None
    """Set if it reports a failure that had been reported before."""


class ComplaintTracker(Tracker):
    messages: list[Complaint] = []
    complaints: tuple[Clue, ...] = ()
    reports: int = 0

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if not request.human or request.assent or request.inherited:
            return
        errors = error_checksums(request.text)
        pasted_again = any(not errors.isdisjoint(earlier.errors) for earlier in self.messages)
        again = pasted_again or any(map(_STILL_FAILS.search, request.sentences[:_OPENING_SENTENCES]))
        keep_last(self.messages, Complaint(errors, request.clue if again else None), _PROMPTS_KEPT)
        self.complaints = tuple(message.complaint for message in self.messages if message.complaint)
        if not self.complaints:
            self.reports = 0
        elif again:
            self.reports += 1

    def findings(self, view: View) -> Iterator[Finding]:
        if self.complaints:
            yield Finding(
                Kind.COMPLAINTS,
                f"the user said in {plural(self.reports, 'message')} that it still fails",
                Erosion(len(self.complaints) + 1).score(),  # the first report of it was an attempt too
                clues=self.complaints[-3:],
                key="reported",
            )
