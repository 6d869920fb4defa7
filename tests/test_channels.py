"""Each kind of channel against a real receiver on loopback."""

import email
import email.policy
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest
import requests
from aiosmtpd.controller import Controller
from jeepney import MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from msgspec.structs import replace

from guardian.channels import send
from guardian.channels.message import Message
from guardian.model.kinds import Kind
from guardian.model.reports import Alert
from guardian.model.settings import Channel, Secret
from tests.support import configure, free_port, program
from tests.talk import Talk

HOSTILE = "error: @everyone <!channel> <b>*bold*</b> [x](http://example.org) $(touch pwned)"


@pytest.fixture
def alert(guardian, home):
    path = Talk().fail(5, HOSTILE).save(home / "s.jsonl")
    found = msgspec.convert(guardian("replay", path, "--format", "json").rows[-1], Alert)
    return replace(found, resume="claude --resume 2027_s")


def test_a_webhook_gets_its_headers_from_the_environment(alert, receiver, monkeypatch):
    channel = Channel("webhook", url=Secret(receiver.url), headers={"Authorization": Secret(env="KEY")})
    assert str(send(channel, Message.of([alert]))) == "the variable KEY is not set"
    monkeypatch.setenv("KEY", "Bearer hunter2")
    assert send(channel, Message.of([alert])) is None
    assert (receiver.taken[0].headers["Authorization"], receiver.alerts[0]["id"]) == ("Bearer hunter2", alert.id)


def test_a_command_gets_json_on_stdin_and_no_shell(alert, home):
    def run(script, **options):
        return send(Channel("command", command=(sys.executable, "-c", script), **options), Message.of([alert]))

    assert run("import sys; open('got', 'w').write(sys.stdin.read())") is None
    assert HOSTILE in json.loads((home / "got").read_text())["alerts"][0]["signal"]
    assert not (home / "pwned").exists()
    assert "status 3" in str(run("raise SystemExit(3)"))
    assert "did not end" in str(run("import time; time.sleep(60)", timeout=0.2))


def test_ntfy_gets_text_without_mentions(alert, receiver):
    url = receiver.url.replace("http", "ntfy") + "/alerts?mode=private"
    assert send(Channel("apprise", url=Secret(url)), Message.of([alert])) is None
    body = json.loads(receiver.taken[0].body)
    assert body["title"] == "shop: looping"
    assert "@everyone" not in body["message"]


@pytest.mark.parametrize(
    ("query", "fields", "priority"),
    [("", {}, "high"), ("", {"urgent": False}, None), ("", {"event": "resolved"}, "low"), ("&priority=max", {}, "max")],
)
def test_the_services_priority_follows_the_alert_unless_the_url_sets_it(alert, receiver, query, fields, priority):
    url = receiver.url.replace("http", "ntfy") + "/alerts?mode=private" + query
    assert send(Channel("apprise", url=Secret(url)), Message.of([replace(alert, **fields)])) is None
    assert receiver.taken[0].headers["X-Priority"] == priority


def test_apprise_waits_for_an_answer_as_long_as_the_channel_says(alert, receiver, monkeypatch):
    receiver.script = [0]
    channel = Channel("apprise", url=Secret(receiver.url.replace("http", "json")), timeout=0.1)
    timeouts, post = [], requests.Session.request
    monkeypatch.setattr(requests.Session, "request", lambda *a, **k: timeouts.append(k["timeout"]) or post(*a, **k))
    assert (send(channel, Message.of([alert])).reached, timeouts) == (True, [(0.1, 0.1)])


@pytest.mark.parametrize(("status", "refused", "waits"), [(400, True, False), (429, False, True), (503, False, False)])
def test_apprise_tells_a_refusal_from_a_passing_failure(alert, receiver, status, refused, waits):
    receiver.script = [status]
    url = receiver.url.replace("http", "ntfy") + "/alerts?mode=private"
    error = send(Channel("apprise", url=Secret(url)), Message.of([alert]))
    assert (str(error), error.refused, error.retry_after > 0) == (f"HTTP {status}", refused, waits)


def test_a_chat_gets_no_markup_but_a_resume_command_that_works(alert, receiver):
    died = replace(alert, kind=Kind.DIED, cause="died", task="*bold* @everyone")
    channel = Channel("apprise", url=Secret(receiver.url.replace("http", "mmost") + "/t"))
    assert send(channel, Message.of([died])) is None
    text = json.loads(receiver.taken[0].body)["text"]
    assert not any(active in text for active in ("@everyone", "<!channel>", "<b>", "*bold*", "](", "http://"))
    assert "claude --resume 2027_s" in text


def test_apprise_failures_hold_no_address(alert, receiver, capfd):
    receiver.script = [500]
    for url in ("nonsense://hunter2", receiver.url.replace("http", "json") + "/hunter2"):
        error = send(Channel("apprise", url=Secret(url)), Message.of([alert]))
        assert error
        assert "hunter2" not in f"{error}{capfd.readouterr()}"


def test_mail_arrives_as_text(alert):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):  # noqa: N802 (aiosmtpd's name)
            self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    server = Controller(inbox := Inbox(), hostname="127.0.0.1", port=free_port())
    server.start()
    try:
        url = f"mailto://127.0.0.1:{server.port}?from=guardian@example.org&to=me@example.org"
        assert send(Channel("apprise", url=Secret(url)), Message.of([alert])) is None
    finally:
        server.stop()
    assert inbox[0]["Subject"] == "shop: looping"
    assert "5 attempts" in inbox[0].get_body(("plain",)).get_content()
    assert not any("<b>" in part.get_content() for part in inbox[0].walk() if part.get_content_subtype() == "html")


@pytest.mark.system
def test_the_desktop_is_notified_over_a_private_bus(alert, monkeypatch, tmp_path):
    (tmp_path / "bus.conf").write_text(
        "<busconfig><listen>unix:tmpdir=/tmp</listen><policy context='default'><allow own='*'/>"
        "<allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>"
    )
    assert "no desktop session" in str(send(Channel("desktop"), Message.of([alert])))
    command = [program("dbus-daemon"), f"--config-file={tmp_path}/bus.conf", "--print-address"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as bus, ThreadPoolExecutor() as pool:
        try:
            monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", bus.stdout.readline().strip())
            assert "no notification service" in str(send(Channel("desktop"), Message.of([alert])))
            with open_dbus_connection() as service:
                service.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))
                outcome = pool.submit(send, Channel("desktop"), Message.of([alert]))
                while (call := service.receive(timeout=10)).header.message_type is not MessageType.method_call:
                    pass
                service.send(new_method_return(call, "u", (1,)))
                assert outcome.result() is None
        finally:
            bus.terminate()
    assert call.body[3] == "shop: looping"
    assert "&lt;b&gt;" in call.body[4]
    assert call.body[6]["urgency"] == ("y", 2)


def test_doctor_names_each_fault_with_its_fix_and_really_sends(home, guardian, daemon, receiver):
    channels = [{"type": "webhook", "url": receiver.url}, {"type": "command", "command": ["no-such-program"]}]
    configure(home, alerts={"channels": channels})
    sick = guardian("doctor")
    assert sick.status == 1
    for fault in ("no file matches", "daemon: not running", "guardian service install", "program was not found"):
        assert fault in sick.out
    assert receiver.tries == []

    configure(home, alerts={"channels": channels[:1]})
    Talk().say().save(home / "runs" / "s.jsonl")
    daemon.start()
    well = guardian("doctor", "--send-test")
    assert (well.status, len(receiver.taken)) == (0, 1)
    assert "source runs: 1 file, last event" in well.out
