"""What happened in a period. It is told from the turns' records, so it reads the same with or without the daemon."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from guardian.engine.accounts import GROUPS, Account, Group, account_of, logged_account
from guardian.engine.replay import Story, recount
from guardian.engine.survey import OnError
from guardian.follow.discovery import Transcript
from guardian.live.agents import LocalAgents
from guardian.model.paths import state_folder
from guardian.model.scores import OUTAGES
from guardian.model.settings import Settings
from guardian.session.assessment import Assessment, assess
from guardian.store.checkpoints import borrowed
from guardian.store.history import Episode, History, episodes_of
from guardian.store.mutes import Mutes
from guardian.store.restraints import Restraints
from guardian.text.times import DAY, MINUTE, stamp

_SAME_TROUBLE_SECONDS = MINUTE


@dataclass
class Digest:
    since: float
    until: float
    accounts: list[Account]
    """Subagents are part of their parent's."""
    elsewhere: list[Episode] = field(default_factory=list)
    """Urgent incidents of whole sources, and of sessions that were silent all through the period."""
    nudges: Counter[str] = field(default_factory=Counter)
    left_out: int = 0
    """The sessions of projects that are switched off."""

    @property
    def episodes(self) -> list[Episode]:
        return [episode for account in self.accounts for episode in account.episodes] + self.elsewhere

    @cached_property
    def groups(self) -> dict[Group, list[Account]]:
        """Those that are not empty. In each, what is urgent comes first, and then the latest."""
        ranked: dict[Group, list[Account]] = {group: [] for group in GROUPS}
        for account in sorted(self.accounts, key=_rank):
            ranked[account.group].append(account)
        return {group: accounts for group, accounts in ranked.items() if accounts}

    def without_text(self) -> "Digest":
        accounts = [account.without_text() for account in self.accounts]
        return replace(self, accounts=accounts, elsewhere=[episode.without_text() for episode in self.elsewhere])


def digest_of_period(
    transcripts: Iterable[Transcript], settings: Settings, on_error: OnError, since: float, now: float
) -> Digest:
    """The daemon's logs add only what no transcript shows any more."""
    history = History.read(settings, since)
    logged: defaultdict[tuple[str | None, str | None], list[Episode]] = defaultdict(list)
    for episode in history.episodes:
        logged[episode.peak.path, episode.peak.session].append(episode)
    folder, accounts = state_folder(settings), []
    agents, restraints, mutes = LocalAgents(folder), Restraints(settings), Mutes(folder)
    for story in recount(transcripts, settings, on_error, now, since):
        final = _at_present(story.assessment, agents, restraints)
        seen = logged.pop((final.session.path, final.session.id), [])
        episodes = _reconciled(_episodes(story, mutes, since), seen, final)
        accounts.append(account_of(story.records, final, episodes, since))
    gone = [report for report in history.reports if not os.path.exists(report.path or "")]
    with borrowed(settings) as checkpoints:
        for report in gone:
            records = checkpoints.records(report.path or "", report.session) if checkpoints else []
            accounts.append(logged_account(report, records, logged.pop((report.path, report.session), []), since))
    heads = _families(accounts)
    heard = [account for account in heads if not settings.is_off_for(account.report.project)]
    elsewhere = [episode for episodes in logged.values() for episode in episodes if _still_matters(episode, since)]
    digest = Digest(since, now, heard, elsewhere, history.nudges, left_out=len(heads) - len(heard))
    return digest if settings.privacy.excerpts else digest.without_text()


def digest_of_stories(stories: Iterable[Story], settings: Settings, since: float = 0) -> Digest:
    """Each session as it stood at the end of its story."""
    mutes = Mutes(state_folder(settings))
    accounts = [account_of(one.records, one.assessment, _episodes(one, mutes, since), since) for one in stories]
    moments = [edge for account in accounts for edge in account.times.edges]
    digest = Digest(since or min(moments, default=0), max(moments, default=since), _families(accounts))
    return digest if settings.privacy.excerpts else digest.without_text()


def account_with_subagents(stories: Iterable[Story], present: Assessment) -> Account | None:
    """Of the whole of one session, as it stands now. Its incidents are left out."""
    wanted, accounts = present.session.id, []
    for story in stories:
        session = story.assessment.session
        if wanted in (session.id, session.parent):
            accounts.append(account_of(story.records, present if session.id == wanted else story.assessment, [], 0))
    return next((account for account in _families(accounts) if account.report.session == wanted), None)


def _rank(account: Account) -> tuple[bool, bool, float, str]:
    in_trouble = account.report.activity in OUTAGES or account.harms
    return not in_trouble, not account.flags, -account.situation.since, account.report.session or ""


def _episodes(story: Story, mutes: Mutes, since: float) -> list[Episode]:
    episodes = episodes_of((alert for record in story.records for alert in record.course.alerts), since)
    return [replace(episode, muted=mutes.covers(episode.peak)) for episode in episodes]


def _at_present(last: Assessment, agents: LocalAgents, restraints: Restraints) -> Assessment:
    """Only the present can be probed."""
    agents.look(last.session, last.now)
    context = replace(last.view.context, agents=agents, restraint=restraints.load)
    return assess(last.session, last.view.source, context, last.now)


def _reconciled(replayed: list[Episode], logged: list[Episode], final: Assessment) -> list[Episode]:
    """The daemon also saw prompts, processes and rule files. Where it knew why work stopped, its word stands."""
    urgent = [episode for episode in logged if episode.peak.urgent]
    explained = [episode for episode in urgent if episode.peak.cause in ("approval", "died")]
    kept = [one for one in replayed if not any(_is_same_trouble(one, other) for other in explained)]
    kept += [one for one in urgent if not any(other.peak.urgent and _is_same_trouble(one, other) for other in kept)]
    # A replay takes a closed terminal for a hang, and a stopped daemon never logged the end of a wait.
    return [one for one in kept if one.ended_at or one.peak.state not in OUTAGES or final.worst(one.peak.state)]


def _is_same_trouble(one: Episode, other: Episode) -> bool:
    start = max(one.started_at, other.started_at) - _SAME_TROUBLE_SECONDS
    return one.peak.state == other.peak.state and all(start <= (each.ended_at or start) for each in (one, other))


def _still_matters(episode: Episode, since: float) -> bool:
    """A daemon that was stopped has left its incidents open for ever."""
    return episode.peak.urgent and episode.status != "abandoned" and episode.alerts[-1].ts >= stamp(since - DAY)


def _families(accounts: list[Account]) -> list[Account]:
    by_id = {account.report.session: account for account in accounts}
    heads = []
    for account in sorted(accounts, key=lambda one: (one.report.session or "", one.report.path or "")):
        if (head := _head_of(account, by_id)) is account:
            heads.append(account)
        else:
            head.absorb(account)
    return heads


def _head_of(account: Account, by_id: dict[str | None, Account]) -> Account:
    """Its furthest ancestor, or itself if the transcripts name each other in a circle."""
    head = account
    for _ in by_id:
        if head.report.parent not in by_id:
            return head
        head = by_id[head.report.parent]
    return account
