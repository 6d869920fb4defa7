import json
import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from tests.support import Watch, configure, logged

TRACEBACK = "Traceback (most recent call last):\n  File \"job.py\", line 3, in run\n    sync()\nKeyError: 'cents'\n"


def behind(prefix, text=TRACEBACK):
    return "".join(f"{prefix}{line}\n" for line in text.splitlines())


def as_json(wrap, text=TRACEBACK):
    return "".join(json.dumps(wrap(line)) + "\n" for line in text.splitlines())


@pytest.fixture
def report(guardian, home):
    def check(text):
        (home / "job.log").write_text(text)
        return guardian("check", home / "job.log", "--format", "json").rows[0]

    return check


@pytest.mark.parametrize(
    "entry",
    [
        "2027-01-15 08:00:0{n},123 ERROR worker: upstream refused\n",
        "2027-01-15 08:00:0{n},123 - shop.worker - ERROR - upstream refused\n",
        "[2027-01-15T08:00:0{n}Z] [error] upstream refused\n",
        "ERROR:root:upstream refused\n",
        "uploading 40%\rERROR upstream refused\r",
        "\x1b[31mERROR\x1b[0m upstream refused\r\n",
        'time=2027-01-15T08:00:0{n}Z level=error msg="upstream refused"\n',
        '{{"time": "2027-01-15T08:00:0{n}Z", "level": "error", "msg": "upstream refused"}}\n',
        "Jan 15 08:00:0{n} box worker[41{n}]: error: upstream refused\n",
        "INFO step {n} begins\nINFO command exited with code 2\n",
        TRACEBACK,
        "ERROR sync failed\n"
        + TRACEBACK
        + "\nDuring handling of the above exception, another occurred:\n\n"
        + TRACEBACK,
    ],
)
def test_ordinary_logs_show_five_failures(report, entry):
    found = report("".join(entry.format(n=n) for n in range(5)))
    assert (found["observed"]["failed_tool_calls"], found["states"]["erosion"].get("urgent")) == (5, True)
    assert (found["activity"], found["states"]["drift"]["unobserved"]) == ("idle", True)


SHAPES = {
    "structlog": "2027-01-15 08:00:00 [error    ] upstream refused     job=sync",
    "loguru": "2027-01-15 08:00:00.123 | ERROR    | shop.worker:run:3 - upstream refused",
    "colons": "2027-01-15 08:00:00,123:ERROR:shop.worker:upstream refused",
    "mixed case": "2027-01-15 08:00:00 Error upstream refused",
    "level first": "error | upstream refused",
    "zap": "2027-01-15T08:00:00.123+0100\terror\tshop/sync.go:3\tupstream refused",
    "an address": "error: 192.168.1.10 refused",
    "zerolog": "8:00AM ERR upstream refused",
    "logrus": "ERRO[0003] upstream refused",
    "glog": "E0115 08:00:00.123456       1 sync.go:3] upstream refused",
    "ruby": "E, [2027-01-15T08:00:00.123456 #412] ERROR -- : upstream refused",
    "laravel": "[2027-01-15 08:00:00] production.ERROR: upstream refused",
    "celery": "[2027-01-15 08:00:00,123: ERROR/MainProcess] upstream refused",
    "apache": "[Fri Jan 15 08:00:00.123456 2027] [proxy:error] [pid 412] upstream refused",
    "nginx": "2027/01/15 08:00:00 [error] 412#0: *1 upstream refused",
    "log4j": "08:00:00.123 [main] ERROR Worker - upstream refused\njava.io.IOException: closed\n\tat a.B(B.java:3)",
    "dotnet": "fail: Shop.Worker[0]\n      upstream refused",
    "actions": "2027-01-15T08:00:00.1234567Z ##[error]upstream refused",
    "progress bar": "\x1b[2K\x1b[1G\x1b[31mERROR\x1b[0m upstream refused",
    "pino": '{"level":50,"time":1768464000000,"pid":1,"msg":"upstream refused"}',
    "level last": '{"message": "upstream refused", "stack": "' + "x" * 3000 + '", "levelname": "ERROR"}',
    "elastic": '{"@timestamp":"2027-01-15T08:00:00Z","log":{"level":"error"},"message":"upstream refused"}',
    "serilog": '{"@t":"2027-01-15T08:00:00Z","@l":"Error","@mt":"upstream refused"}',
    "loguru json": '{"text":"x","record":{"level":{"name":"ERROR","no":40},"message":"upstream refused"}}',
    "journal json": '{"PRIORITY":"3","MESSAGE":"upstream refused"}',
    "logfmt": 'ts=2027-01-15T08:00:00Z caller=a.go:3 msg="info: could not reach it" level=ERROR',
    "logfmt after a prefix": "Jan 15 08:00:00 box shop: level=error msg=refused",
    "json after a time": '2027-01-15 08:00:00 {"levelno":40,"msg":"upstream refused"}',
    "json in compose": 'worker-1  | {"severity":"ERROR","message":"upstream refused"}',
    "systemd": "Jan 15 08:00:00 box systemd[1]: job.service: Main process exited, code=exited, status=1/FAILURE",
    "node": "TypeError: Cannot read properties of undefined\n    at run (/app/a.js:3:1)",
    "go": "panic: runtime error: index out of range\n\ngoroutine 1 [running]:\nmain.main()",
    "npm": "npm error code ENOENT\nnpm error syscall open\nnpm error",
    "journald": behind("Jan 15 08:00:00 box python[412]: "),
    "compose": behind("worker-1  | "),
    "compose with times": behind("worker-1  | 2027-01-15T08:00:00.123456789Z "),
    "interleaved": behind("worker-1  | ").replace("    sync()\n", "    sync()\ndb-1      | INFO checkpoint\n"),
    "kubectl": behind("[pod/shop-5d9/worker] 2027-01-15T08:00:00.123456789Z "),
    "container file": behind("2027-01-15T08:00:00.123456789Z stderr F "),
    "a prefix of its own": behind("2027-01-15 08:00:00 ERROR nova.compute "),
    "docker file": as_json(lambda line: {"log": f"{line}\n", "stream": "stderr", "time": "2027-01-15T08:00:00Z"}),
    "journal traceback": as_json(lambda line: {"PRIORITY": "6", "MESSAGE": line}),
    "rich": "╭─── Traceback (most recent call last) ───╮\n│ raise Error(x) │\n╰───╯\nshop.Refused: no",
    "prose": "Job failed: upstream refused",
    "go log": "failed to connect to db: connection refused",
    "dash": "/bin/sh: 1: backup: not found",
    "mongodb": '{"s":"E","c":"NETWORK","msg":"upstream refused"}',
    "prints a message": 'starting\n{"role": "user", "content": "hi"}\nERROR upstream refused',
    "prints its settings": '{\n  "model": "x"\n}\nERROR upstream refused',
}


@pytest.mark.parametrize("name", SHAPES)
def test_logs_are_read_as_programs_write_them(report, name):
    found = report(f"{SHAPES[name].rstrip()}\n" * 5)
    assert (found["observed"]["failed_tool_calls"], found["states"]["erosion"].get("urgent")) == (5, True)


@pytest.mark.parametrize(
    "line", ["finished success=False", "Run completed with errors", "0 succeeded, 12 failed", "Completed 500 in 3ms"]
)
def test_a_line_that_reports_failure_clears_nothing(report, line):
    assert report(f"ERROR upstream refused\nINFO {line}\n" * 5)["states"]["erosion"].get("urgent")


@pytest.mark.parametrize("space", ["\N{NO-BREAK SPACE}", "\N{NARROW NO-BREAK SPACE}", "\0 "])
def test_lines_that_look_the_same_are_one_error(report, space):
    line = "2027-01-15 08:00:00 INFO command exited with code 2\n"
    found = report(line.replace(" ", space) * 2 + line * 3)
    assert found["states"]["erosion"]["signal"].startswith("5 attempts ended in the same error")


def test_different_errors_of_a_json_log_are_no_loop(report):
    records = [{"level": "error", "msg": "job failed", "err": why} for why in ("disk", "login", "port", "size", "name")]
    assert not report("".join(json.dumps(record) + "\n" for record in records))["states"]["erosion"].get("urgent")


@pytest.mark.parametrize(("name", "line"), [("job.jsonl", SHAPES["pino"]), ("syslog", SHAPES["loguru"])])
def test_levels_make_a_log_of_a_file_of_any_name(guardian, home, name, line):
    (home / name).write_text(f"{line}\n" * 5)
    assert guardian("check", home / name, "--format", "json").rows[0]["observed"]["failed_tool_calls"] == 5


@pytest.mark.parametrize("hours", [-9, -2, 0, 5.5])
def test_a_time_without_a_zone_never_silences_a_fresh_line(home, hours):
    watch, clock = Watch(home), datetime.now() + timedelta(hours=hours)
    (home / "runs" / "job.log").write_text(f"{clock:%Y-%m-%d %H:%M:%S} ERROR upstream refused\n" * 5)
    assert watch.step()[:1] == [("erosion", "firing")]


def test_a_line_that_is_seen_to_arrive_is_fresh_whatever_its_clock_says(home):
    watch, log = Watch(home), home / "runs" / "job.log"
    log.write_text("2001-01-01 00:00:00 INFO start\n")
    os.utime(log, (0, time.time() - 60))
    watch.step()
    with open(log, "a") as file:
        file.write("2001-01-01 00:01:00 ERROR upstream refused\n" * 5)
    assert watch.step()[:1] == [("erosion", "firing")]


def test_a_time_that_is_none_stops_nothing(report):
    lines = [{"level": "error", "msg": "upstream refused", "time": when} for when in ("Jan 08:00:00", 1e300, "x")]
    assert report("".join(json.dumps(line) + "\n" for line in reversed(lines)))["observed"]["failed_tool_calls"] == 3


def test_a_date_in_the_message_is_not_the_lines_time(home):
    watch = Watch(home)
    (home / "runs" / "job.log").write_text("ERROR could not import the batch of 2024-01-03 00:00:00\n" * 5)
    assert watch.step()[:1] == [("erosion", "firing")]


@pytest.mark.parametrize("layout", ["%Y-%m-%dT%H:%M:%SZ", "%b %e %H:%M:%S box job[1]:", "[%d/%b/%Y:%H:%M:%S +0000]"])
def test_old_errors_do_not_fire(home, layout):
    watch, now = Watch(home), datetime.now(UTC)
    old = f"{now - timedelta(days=3):{layout}} ERROR upstream refused\n"
    (home / "runs" / "job.log").write_text(old * 5 + f"{now:{layout}} INFO batch 7\n")
    assert watch.step() == []


@pytest.mark.parametrize(
    "entry",
    [
        "epoch 3 validation error: 0.0231\n",
        "checked for an error in the ledger\n",
        "mean squared error: 12\n",
        "log level: ERROR\n",
        "CMD (run --log-level error)\n",
        "Failed to reach the cache, using the disk\n",
        "Failed password for root from 192.0.2.1\n",
        "GET /error 200\n",
        "Error rate 0.2%\n",
        "Critical path computed\n",
        "Log level set to ERROR\n",
        '{"priority":1,"message":"buy milk"}\n',
        "wrote error.log\n",
        '{"level":"info","msg":"error: none left","error":null}\n',
        '{"level":40,"msg":"exit code 1"}\n',
        'level=info msg="set level=error"\n',
        "2027-01-15 08:00:00 [info     ] fatal: is only a word here\n",
        "worker-1 exited with code 143\n",
        "INFO finished with 0 errors\n",
        "INFO no error found\n",
        "INFO recovered from ERROR state\n",
        "WARNING retrying after exit code 1\n",
        "DEBUG log level: error\n",
        "ERROR upstream refused\nINFO sync completed\n",
    ],
)
def test_harmless_lines_raise_nothing(report, entry):
    assert report(entry * 8)["states"]["erosion"]["score"] == 0


def test_token_counts_are_read(report):
    assert report("INFO prompt_tokens=1,200\nINFO context tokens: 150000\n")["observed"]["context_tokens"] == 150_000


def test_patterns_teach_it_a_logs_own_words(guardian, home):
    patterns = {"user": "^TASK (.*)", "tool_call": r"^\$ (.*)", "error": "^BOOM", "turn_end": "^END", "ignore": "noise"}
    configure(home, sources=[{"name": "job", "path": "~/job.out", "format": "text", "patterns": patterns}])
    (home / "job.out").write_text("TASK Import the ledger\n" + "$ ./import\nBOOM no disk\nBOOM noise\n" * 5)
    (found,) = guardian("check", "--format", "json").rows
    assert (found["activity"], found["observed"]["human_messages"], found["observed"]["tool_calls"]) == (
        "working",
        1,
        5,
    )
    assert found["states"]["erosion"]["evidence"][0] == {"line": 8, "text": "./import"}


def test_a_rotated_log_keeps_its_count(home):
    watch, log = Watch(home), home / "runs" / "job.log"
    log.write_text("ERROR upstream refused\n" * 2)
    assert watch.step() == []
    log.rename(log.with_suffix(".log.1"))
    log.write_text("ERROR upstream refused\n")
    assert watch.step() == [("erosion", "firing")]


def test_only_the_end_of_a_long_past_is_read_but_its_lines_keep_their_numbers(report):
    found = report("ERROR long ago\n" + f"INFO {'.' * 4000}\n" * 1500 + "ERROR upstream refused\n")
    assert (found["observed"]["failed_tool_calls"], found["states"]["erosion"]["evidence"][0]["line"]) == (1, 1502)


@pytest.mark.parametrize("names", [["job.log.1"], ["job.log-20270115"], ["job.log.2", "job.log.1"]])
def test_rotation_loses_no_lines_and_repeats_none(home, names):
    watch, log = Watch(home), home / "runs" / "job.log"
    log.with_name("job.log.9").write_text("INFO start\n" + "ERROR last month\n" * 9)
    os.utime(log.with_name("job.log.9"), (0, 0))
    log.write_text("INFO start\n")
    os.utime(log, (0, began := time.time() - 60))
    watch.step()
    for number, name in enumerate(names):
        with open(log, "a") as file:
            file.write("ERROR upstream refused\n" * (4 // len(names)))
        os.utime(log, (0, began + 1 + number))
        log.rename(log.with_name(name))
    log.touch()
    watch.step()
    with open(log.with_name(names[-1]), "a") as file:
        file.write("ERROR upstream refused\n")
    log.write_text("INFO tick\n")
    watch.restart()
    assert logged(home, "checks")[-1]["observed"]["failed_tool_calls"] == 5
