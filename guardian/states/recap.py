"""What a session was about and what it did, for people to read. It raises nothing."""

from msgspec import field

from guardian.meaning.calls import Step
from guardian.meaning.prompts import Request
from guardian.states.tracker import Tracker, View, hears
from guardian.text import clip
from guardian.text.excerpt import Excerpt
from guardian.text.recent import keep_last

_MAX_FILES = 50
_TASK_CHARS = 80


class RecapTracker(Tracker):
    first_goal: Excerpt = field(default_factory=Excerpt)
    latest_goal: Excerpt = field(default_factory=Excerpt)
    files_changed: list[Excerpt] = []

    @hears(Request)
    def on_request(self, request: Request, view: View) -> None:
        if request.text and not (request.assent and self.first_goal):
            self.latest_goal = Excerpt(request.text)
            self.first_goal = self.first_goal or Excerpt(request.text, 1000)

    @hears(Step)
    def on_step(self, step: Step, view: View) -> None:
        if not (step.failed or step.cancelled):
            for path in step.call.written:
                keep_last(self.files_changed, path, _MAX_FILES)

    def task(self, view: View) -> str:
        """A short title of the work."""
        return clip(str(view.session.title or self.first_goal), _TASK_CHARS)
