import pytest

from tests.support import Watch, configure

TRACEBACK = "Traceback (most recent call last):\n  File \"job.py\", line 3, in run\n    sync()\nKeyError: 'cents'\n"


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


@pytest.mark.parametrize(
    "entry",
    [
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
