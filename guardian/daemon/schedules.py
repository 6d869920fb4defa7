"""The named schedules, run by APScheduler with cron's own meaning."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.combining import OrTrigger
from apscheduler.triggers.cron import CronTrigger
from apscheduler.triggers.interval import IntervalTrigger
from tzlocal import get_localzone

from guardian.daemon.inbox import Inbox
from guardian.model.schedule import WEEKDAYS, Cron, Interval, Schedule
from guardian.model.settings import Check, DigestJob


class Schedules:
    def __init__(self, jobs: Iterable[Check | DigestJob], inbox: Inbox) -> None:
        zone = local_zone()
        # APScheduler drops a run that is a second late, as every run is after a suspend.
        self._scheduler = BackgroundScheduler(timezone=zone, job_defaults={"misfire_grace_time": None})
        for job in jobs:
            if job.enabled:
                self._scheduler.add_job(inbox.ask, trigger(job.schedule, zone), [job], name=job.name)
        self._scheduler.start()

    def next_check(self) -> tuple[float, str] | None:
        checks = (job for job in self._scheduler.get_jobs() if isinstance(job.args[0], Check) and job.next_run_time)
        return min(((job.next_run_time.timestamp(), job.name) for job in checks), default=None)

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)


def trigger(schedule: Schedule, zone: tzinfo) -> BaseTrigger:
    if isinstance(schedule, Interval):
        return IntervalTrigger(seconds=schedule.seconds, timezone=zone)
    days, weekdays = _listed(schedule.days), ",".join(WEEKDAYS[day] for day in sorted(schedule.weekdays))
    if not schedule.either_day:
        return _cron(schedule, days, weekdays, zone)
    by_date = [_cron(schedule, days, "*", zone)] if schedule.has_date else []
    return OrTrigger([_cron(schedule, "*", weekdays, zone), *by_date])


class _OncePerWallTime(CronTrigger):  # type: ignore[misc]
    """When the clocks go back, cron does not repeat a job that names its hours."""

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime | None:
        moment: datetime | None = super().get_next_fire_time(previous_fire_time, now)
        while moment and moment.fold and moment.utcoffset() != moment.replace(fold=0).utcoffset():
            moment = super().get_next_fire_time(None, moment.astimezone(UTC) + timedelta(seconds=1))
        return moment


def _cron(cron: Cron, day: str, day_of_week: str, zone: tzinfo) -> BaseTrigger:
    kind = CronTrigger if len(cron.hours) == 24 else _OncePerWallTime
    hour, minute, month = _listed(cron.hours), _listed(cron.minutes), _listed(cron.months)
    return kind(month=month, day=day, day_of_week=day_of_week, hour=hour, minute=minute, timezone=zone)


def _listed(values: frozenset[int]) -> str:
    return ",".join(map(str, sorted(values)))


def local_zone() -> tzinfo:
    """A POSIX-style TZ such as UTC0 has no name to look up, so its present offset stands in."""
    try:
        return get_localzone()
    except (LookupError, ValueError):
        return datetime.now().astimezone().tzinfo or UTC
