from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from guardian.daemon.schedules import trigger
from guardian.model.schedule import parse_schedule

NEW_YORK = ZoneInfo("America/New_York")


def runs(schedule, start, count, layout="%a %d %H:%M"):
    when, moments = trigger(parse_schedule(schedule), start.tzinfo), []
    while len(moments) < count:
        moments.append(when.get_next_fire_time(moments[-1] if moments else None, start))
        start = moments[-1].astimezone(UTC) + timedelta(seconds=1)
    return [moment.strftime(layout) for moment in moments]


@pytest.mark.parametrize(
    ("schedule", "expected"),
    [
        ("0 9 * * 1-5", ["Fri 01 09:00", "Mon 04 09:00", "Tue 05 09:00"]),
        ("0 9 * * 7", ["Sun 03 09:00", "Sun 10 09:00"]),
        ("0 9 * * MON-FRI/2", ["Fri 01 09:00", "Mon 04 09:00", "Wed 06 09:00"]),
        ("0 9 13 * fri", ["Fri 01 09:00", "Fri 08 09:00", "Wed 13 09:00"]),
        ("*/20 0 * * *", ["Fri 01 00:20", "Fri 01 00:40", "Sat 02 00:00"]),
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
