"""When checks and digests fall due."""

import time
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from guardian.daemon.digester import Digester
from guardian.daemon.schedules import Schedules
from guardian.model.schedule import Interval, parse_schedule
from guardian.model.settings import Check
from guardian.store import outbox
from guardian.text.times import DAY, HOUR
from tests.support import Watch, configure
from tests.talk import Talk

NEW_YORK = ZoneInfo("America/New_York")


def runs(schedule, start, count, layout="%a %d %H:%M"):
    moments = [start.timestamp()]
    for _ in range(count):
        moments.append(parse_schedule(schedule).next_after(moments[-1], start.tzinfo))
    return [datetime.fromtimestamp(moment, start.tzinfo).strftime(layout) for moment in moments[1:]]


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("0 9 * * 1-5", ["Fri 01 09:00", "Mon 04 09:00", "Tue 05 09:00"]),
        ("0 9 * * 7", ["Sun 03 09:00", "Sun 10 09:00"]),
        ("0 9 * * MON-FRI/2", ["Fri 01 09:00", "Mon 04 09:00", "Wed 06 09:00"]),
        ("0 9 13 * fri", ["Fri 01 09:00", "Fri 08 09:00", "Wed 13 09:00"]),
        ("*/20 0 * * *", ["Fri 01 00:20", "Fri 01 00:40", "Sat 02 00:00"]),
        ("0 9 * * sat-sun", ["Sat 02 09:00", "Sun 03 09:00", "Sat 09 09:00"]),
        ("0 9 30 2 mon", ["Mon 01 09:00", "Mon 08 09:00"]),
        ("@daily", ["Sat 02 00:00", "Sun 03 00:00"]),
    ],
)
def test_cron_means_what_cron_means(schedule, expected):
    assert runs(schedule, datetime(2027, 1, 1, 0, 1, tzinfo=UTC), len(expected)) == expected


def test_a_daily_job_runs_once_a_day_across_daylight_saving():
    assert runs("30 1 * * *", datetime(2027, 11, 6, tzinfo=NEW_YORK), 3, "%d") == ["06", "07", "08"]
    assert runs("30 2 * * *", datetime(2027, 3, 13, tzinfo=NEW_YORK), 3, "%d") == ["13", "14", "15"]


def test_a_frequent_job_stays_even_when_the_clocks_go_back():
    assert runs("0 * * * *", datetime(2027, 11, 7, 0, 30, tzinfo=NEW_YORK), 3, "%H %Z") == [
        "01 EDT",
        "01 EST",
        "02 EST",
    ]


def test_a_start_in_the_repeated_hour_does_not_repeat_its_job():
    assert runs("30 1 * * *", datetime(2027, 11, 7, 1, 10, fold=1, tzinfo=NEW_YORK), 1) == ["Mon 08 01:30"]


def test_a_check_that_is_overdue_runs_once():
    often, off = Check("often", Interval(60)), Check("off", Interval(1), enabled=False)
    schedules = Schedules([often, off], 0)
    assert [schedules.take_due(now) for now in (59, HOUR, HOUR + 1)] == [[], [often], []]
    assert schedules.next_check() == (HOUR + 60, "often")


def with_digest(**job):
    return {
        "digests": [{"name": "morning", "schedule": "0 7 * * *", **job}],
        "alerts": {"channels": [{"type": "command", "name": "out", "command": ["true"]}]},
    }


def digests(watch):
    return [row.item.digest for row in outbox.waiting(watch.store, "out")]


def test_digests_missed_while_nothing_ran_come_as_one_that_reaches_back(home):
    watch = Watch(home, **with_digest())
    Talk("Mend the zebra.", watch.now - 2 * DAY, cwd="/srv/zoo").say().save(home / "runs" / "s.jsonl")
    Digester(watch.settings, watch.store, watch.now - 3 * DAY)
    for _ in range(2):
        Digester(watch.settings, watch.store, time.time()).drain()
    ((_, text),) = digests(watch)
    assert "zoo" in text


def test_a_digest_cut_short_by_a_reload_stays_due_and_a_slow_one_is_given_up(home):
    watch = Watch(home, **with_digest())
    Digester(watch.settings, watch.store, watch.now - DAY)
    first, second = (Digester(watch.settings, watch.store, watch.now) for _ in range(2))
    first.step(watch.now)
    first.stop()
    assert not digests(watch)
    second.step(watch.now)
    second.step(watch.now + HOUR)
    assert [title for title, _ in digests(watch)] == ["Guardian, morning: the digest could not be written"]


@pytest.mark.parametrize("earlier", [{"enabled": False}, {"schedule": "0 8 * * *"}])
def test_a_digest_that_is_switched_on_or_moved_owes_nothing_for_the_past(home, earlier):
    watch = Watch(home, **with_digest())
    Digester(watch.settings, watch.store, watch.now - 3 * DAY)
    Digester(configure(home, **with_digest(**earlier)), watch.store, watch.now - 2 * DAY)
    Digester(watch.settings, watch.store, watch.now).drain()
    assert not digests(watch)
