import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guardian import config
from guardian.config.writer import as_yaml
from guardian.errors import UserError
from guardian.model.settings import Secret, Settings
from guardian.text.quantities import parse_count, parse_duration, parse_size, show_duration, show_size
from tests.support import ROOT

TYPICAL = """\
sources:
  - {name: crew, path: runs/*.jsonl, window: 128000}
retention: {max_age: 14d, max_size: 50MB}
alerts:
  min_severity: high
  stalled_after: 10m
  quiet_hours: 22:30-07:00
states:
  drift: {enabled: false}
"""
ALIASES = "privacy:\n  <<:\n  - &a0 {excerpts: no}\n" + "".join(
    f"  - &a{n + 1} {{<<: [{', '.join([f'*a{n}'] * 10)}]}}\n" for n in range(12)
)


@pytest.fixture
def load(home):
    def from_text(text):
        (home / "g.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return config.load(home / "g.yaml")

    return from_text


def test_the_annotated_file_holds_every_default(load):
    text = (ROOT / "config" / "guardian.yaml").read_text()
    assert load(text) == Settings() == load("") == load(as_yaml(Settings()))
    assert all(f"{line.split(':')[0].strip(' -')}:" in text for line in as_yaml(Settings()).splitlines())


@pytest.mark.parametrize(
    "retyped",
    [
        TYPICAL.replace("\n", "\r\n"),
        codecs.BOM_UTF8 + TYPICAL.encode(),
        TYPICAL.encode("utf-16"),
        "---\n\n" + TYPICAL.replace("\n", "  \n\n"),
        TYPICAL.replace("10m", "10 min").replace("14d", "2 Weeks").replace("50MB", "50 mb"),
        TYPICAL.replace("high", "HIGH").replace("min_severity", "Min-Severity").replace("false", "Off"),
        TYPICAL.replace("128000", "128k").replace("{enabled: false}", "no"),
        TYPICAL.replace("128000", '"128,000"').replace("22:30-07:00", "22:30 to 7"),
        TYPICAL.replace("stalled_after: 10m", "<<: {stalled_after: 600s}"),
    ],
)
def test_a_file_as_it_is_really_typed_gives_the_clean_result(load, retyped):
    assert load(retyped) == load(TYPICAL) != Settings()


def test_a_section_that_is_pasted_again_adds_to_the_first(load):
    first = "alerts: {stalled_after: 1h, channels: [{type: desktop}]}\n"
    alerts = load(first + "alerts: {live_for: 2h, channels: [{type: command, command: [logger]}]}").alerts
    assert (alerts.stalled_after, alerts.live_for) == (3600, 7200)
    assert [channel.type for channel in alerts.channels] == ["desktop", "command"]


def test_paths_start_from_the_files_folder_or_home(load, home):
    assert load(TYPICAL).sources[0].path == str(home / "runs/*.jsonl")
    assert load("state_dir: ~/a").state_dir == load("state_dir: $HOME/a").state_dir == str(home / "a")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alerts:\n  live_four: 1h", ":2: alerts.live_four: there is no such key; did you mean `live_for`?"),
        ("enabled: true\nenabled: false", ":2: enabled: this key is given twice"),
        ("enabled: true\nEnabled: false", ":2: Enabled: this key is given twice"),
        ("brake: {enabled: true}\nbrake:\n  enabled: false", ":3: brake.enabled: this key is given twice"),
        ("brake: {enabled: true, enabled: true}", ":1: brake.enabled: this key is given twice"),
        ("rules: {never_run: [rm]}\nrules: {never_run: []}", ":2: rules.never_run: this key is given twice"),
        ("states: {fatigue: {windows: {a: 8k, a: 9k}}}", "windows.a: this key is given twice"),
        ("enabled: maybe", ":1: enabled: `maybe` will not do: write true or false"),
        ("enabled:", "it has no value"),
        ("alerts: {live_for: 10}", "alerts.live_for: `10` will not do: write a number with a unit"),
        ("alerts:\n  channels:\n  - {type: webhok}", ":3: alerts.channels[0].type: `webhok` will not do: did you mean"),
        ("alerts: {channels: [{type: webhook}]}", "needs a `url`"),
        ("alerts: {channels: [{type: webhook, url: example.org/x}]}", "starts with http://"),
        ("alerts: {channels: [{type: command, command: echo hi}]}", "no shell is run"),
        ("checks: [{name: a, schedule: '0 0 30 2 *'}]", "would never run"),
        ("checks: [{name: a, schedule: '@daily', sources: [claud-code]}]", "did you mean `claude-code`?"),
        ("checks: [{name: a}]", "it needs a `schedule`"),
        ("checks:\n- name: a\n  schedule: */5 * * * *", ":3: this is not valid YAML: a value that starts with *"),
        ("sources: [{name: a, path: x}, {name: a, path: y}]", "`a` is taken"),
        ("sources: [{name: mine}]", "it needs a `path`"),
        ("sources: [{name: a, path: x, patterns: {error: '('}}]", "not a regular expression"),
        ("alerts:\n\tlive_for: 1h", "no tab here"),
        ("enabled:\xa0true\nwatch: false", "no-break space"),
        ("```yaml\nenabled: true\n```", "remove the ``` lines"),
        ("budget: {quota_percent: 120}", "budget.quota_percent: `120` will not do: write a whole percentage from 1"),
        ("budget: {quota_percent: 0.9}", "from 1 to 100"),
        ("budget: {quota_percent: 20M}", "from 1 to 100"),
        ("budget: {session_tokens: 90%}", "budget.session_tokens: `90%` will not do: write a whole number"),
        ("brake: {after_attempts: 0}", "brake.after_attempts: `0` will not do: write a whole number above zero"),
        ("brake: {hold_rules: once}", "write true or false"),
        ("rules: {never_run: [ls, ' ']}", "rules.never_run[1]: it is empty"),
        ("rules:\n  never_change:\n  -", "rules.never_change[0]: it has no value"),
        ("rules: {never_run: [[git, push]]}", "write a single value"),
        ("alerts: {waiting_after: -2m}", "alerts.waiting_after: `-2m` will not do"),
        ("alerts: {finished_after: true}", "write a number with a unit"),
        ("alerts: {channels: [{type: desktop, excerpts: some}]}", "excerpts: `some` will not do: write true or"),
        ("projects: [{enabled: false}]", "projects[0]: it needs a `path`"),
        ("projects: [{path: ''}]", "projects[0].path: it is empty"),
        ("projects: [{path: $UNSET/a}]", "the variable $UNSET is not set"),
        ("projects: [~/scratch]", "write keys and values"),
        ("projects: [{path: a, retention: {}}]", "`retention` is the same for all projects"),
        (
            "projects:\n- path: a\n  alerts:\n    channels: []",
            ":4: projects[0].alerts.channels: `channels` is the same",
        ),
        ("projects: [{path: a, states: {erosoin: no}}]", "did you mean `erosion`?"),
        ("projects: [{path: a, budget: {quota_percent: 101}}]", "projects[0].budget.quota_percent: `101`"),
        (ALIASES, "with its aliases written out"),
        ("alerts: &self {<<: *self}", "nested too deeply"),
        ("- a list", "write keys and values"),
        ("a: " + "[" * 700, "nested too deeply"),
        (b"# caf\xe9\n", "not UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(load, home, text, message):
    with pytest.raises(UserError) as refusal:
        load(text)
    assert str(refusal.value).startswith(str(home / "g.yaml"))
    assert message in str(refusal.value)


def test_credentials_come_from_three_places_and_are_never_shown(guardian, load, home):
    text = """
alerts:
  channels:
    - {type: webhook, url: "https://example.org/hunter2", headers: {X-Key: hunter2, X-Other: "${KEY}"}}
    - {type: apprise, url: {file: url.txt}}
    - {type: command, command: [notify, hunter2]}
"""
    webhook, apprise, _ = load(text).alerts.channels
    assert (webhook.headers["X-Other"], apprise.url) == (Secret(env="KEY"), Secret(file=str(home / "url.txt")))
    assert "hunter2" not in guardian("config", "show", "--config", "g.yaml").out
    for broken in (text.replace("https:", ""), text.replace('hunter2",', "hunter2,")):
        (home / "g.yaml").write_text(broken)
        outcome = guardian("config", "check", "--config", "g.yaml")
        assert outcome.status == 2
        assert "hunter2" not in outcome.err


def test_init_writes_the_defaults_once_and_a_named_file_must_exist(guardian, monkeypatch):
    assert [guardian("config", action).status for action in ("check", "init", "check", "init")] == [0, 0, 0, 2]
    monkeypatch.setenv("GUARDIAN_CONFIG", "gone.yaml")
    assert "gone.yaml: no such file" in guardian("status").err


@given(st.integers(1, 10**8))
def test_quantities_read_back_as_they_are_shown(number):
    assert (
        parse_duration(show_duration(number)) == parse_size(show_size(number)) == parse_count(f"{number:,}") == number
    )


BOT = "type: telegram, token: '42:hunter2'"


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        (BOT, "needs a `user`"),
        (f"{BOT}, user: '@me'", "digits of one person's id"),
        (f"{BOT}, user: -1001", "digits of one person's id"),
        (f"{BOT}, user: 7k", "digits of one person's id"),
        (f"{BOT}, user: 1, api: api.example.org", "starts with http"),
        (f"{BOT}, user: 1, url: 'https://example.org'", "has no such key"),
        ("type: telegram, user: 1, token: ~/bot", "{file: PATH}"),
        (f"{BOT}, user: 1, answers: on}}, {{{BOT}, user: 2, answers: on", "an earlier channel takes the answers"),
        ("type: ntfy, url: 'ntfys://example.org/hunter2'", "starts with http"),
        ("type: ntfy, url: 'https://example.org'", "one topic"),
        ("type: apprise, url: 'tgram://42:hunter2/1', answers: true", "telegram or ntfy"),
        ("type: desktop, kinds: [aproval]", "did you mean `approval`"),
        ("type: desktop, kinds: [polling]", "send: all"),
        ("type: desktop, kinds: [loop], states: [stalled]", "leaves out `loop`"),
    ],
)
def test_a_channel_that_could_not_do_what_it_says_is_refused(guardian, home, keys, told):
    (path := home / "channel.yaml").write_text(f"alerts: {{channels: [{{{keys}}}]}}")
    outcome = guardian("config", "check", "--config", path)
    assert (outcome.status, told in outcome.err, "hunter2" in outcome.err) == (2, True, False)
