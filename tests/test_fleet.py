"""Two daemons under the real Prometheus and Alertmanager, with the shipped configuration and rules."""

import json
import re
import subprocess
from contextlib import ExitStack, suppress

import pytest
import requests
import yaml

from tests.support import ROOT, Daemon, configure, free_port, program, until
from tests.talk import Talk

pytestmark = pytest.mark.system


def fetched(port, path):
    with suppress(requests.ConnectionError):
        return requests.get(f"http://127.0.0.1:{port}{path}", timeout=5).text
    return ""


def test_promtool_accepts_the_examples_and_the_metrics(home, daemon):
    subprocess.run([program("promtool"), "check", "config", ROOT / "deploy" / "prometheus.yml"], check=True)
    configure(home, metrics={"listen": (port := free_port())})
    Talk("Mind the zebra").fail(5, "error: zebra").save(home / "runs" / "zebra.jsonl")
    daemon.start()
    until(lambda: 'guardian_open_incidents{state="erosion",urgent="true"} 1.0' in fetched(port, "/metrics"))
    subprocess.run([program("promtool"), "check", "metrics"], input=fetched(port, "/metrics"), text=True, check=True)
    assert "zebra" not in fetched(port, "/metrics")
    assert 'guardian_kind_open_incidents{kind="loop"} 1.0' in fetched(port, "/metrics")
    assert 'guardian_alerts_total{event="firing",state="erosion"} 1.0' in fetched(port, "/metrics")


def test_firing_resolved_and_silence_all_reach_a_person(tmp_path, receiver):
    prometheus, alertmanager = program("prometheus"), program("prometheus-alertmanager")
    ports, manager_port = {"host-a": free_port(), "host-b": free_port()}, free_port()
    scraping = (ROOT / "deploy" / "prometheus.yml").read_text().replace("30s", "1s").replace("9093", str(manager_port))
    for host, port in ports.items():
        scraping = scraping.replace(f"{host}:9464", f"127.0.0.1:{port}")
    (tmp_path / "prometheus.yml").write_text(scraping)
    rules = (ROOT / "deploy" / "guardian.rules.yml").read_text()
    (tmp_path / "guardian.rules.yml").write_text(re.sub(r"for: 2m", "for: 1s", rules))
    route = {"receiver": "person", "group_by": ["..."], "group_wait": "0s", "group_interval": "1s"}
    receivers = [{"name": "person", "webhook_configs": [{"url": receiver.url}]}]
    (tmp_path / "manager.yml").write_text(yaml.safe_dump({"route": route, "receivers": receivers}))

    def heard(name, status):
        alerts = [alert for request in receiver.taken for alert in json.loads(request.body)["alerts"]]
        return {str(a["labels"]): a for a in alerts if (a["labels"]["alertname"], a["status"]) == (name, status)}

    with ExitStack() as stack:
        daemons, talks = {}, {}
        for host, port in ports.items():
            channel = {"type": "alertmanager", "url": f"http://127.0.0.1:{manager_port}"}
            configure(tmp_path / host, metrics={"listen": port}, alerts={"channels": [channel], "group_wait": "0s"})
            daemons[host], talks[host] = Daemon(tmp_path / host), Talk().fail()
            stack.callback(daemons[host].kill)
            daemons[host].start()
        for command in (
            [
                alertmanager,
                "--config.file=manager.yml",
                "--storage.path=manager",
                "--cluster.listen-address=",
                f"--web.listen-address=127.0.0.1:{manager_port}",
            ],
            [
                prometheus,
                "--config.file=prometheus.yml",
                "--storage.tsdb.path=series",
                f"--web.listen-address=127.0.0.1:{free_port()}",
            ],
        ):
            server = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(server.kill)

        for host, talk in talks.items():
            talk.save(tmp_path / host / "runs" / "s.jsonl")
        until(
            lambda: len(heard("GuardianErosion", "firing")) == len(heard("GuardianUrgentIncident", "firing")) == 2, 60
        )
        assert all("5 attempts" in a["annotations"]["description"] for a in heard("GuardianErosion", "firing").values())

        talks["host-a"].recover().say().save(tmp_path / "host-a" / "runs" / "s.jsonl")
        daemons["host-b"].kill()
        assert len(until(lambda: heard("GuardianErosion", "resolved"), 60)) == 1
        (silent,) = until(lambda: heard("GuardianSilent", "firing"), 60).values()
        assert silent["labels"]["instance"].endswith(str(ports["host-b"]))
