"""Prometheus metrics. Every label comes from the configuration or a fixed list, never from a transcript."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, get_args

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, start_http_server
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from guardian.daemon.inbox import Pulse
from guardian.model.kinds import Kind
from guardian.model.reports import Change
from guardian.model.scores import CONDITIONS, STATES
from guardian.model.settings import Settings
from guardian.store.overview import Overview


class MetricsServer(Collector):
    def __init__(self, settings: Settings, address: tuple[str, int], pulse: Pulse) -> None:
        self._settings, self._pulse = settings, pulse
        registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)
        self._server, _ = start_http_server(address[1], address[0], registry)

    def stop(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def collect(self) -> Iterator[Metric]:
        view = Overview.read(self._settings, time.time())
        yield GaugeMetricFamily("guardian_enabled", "1 unless `enabled: false`.", self._settings.enabled)
        yield GaugeMetricFamily(
            "guardian_last_step_timestamp_seconds", "The worker's last step.", self._pulse.stepped_at
        )
        yield GaugeMetricFamily("guardian_config_ok", "0 while an edit is refused.", not view.health.config_error)
        problems = len(view.health.problems) + (1 if view.fault else 0)
        yield GaugeMetricFamily("guardian_problems", "Things that cannot be read or reached.", problems)

        sessions = Counter((report.source or "", report.activity) for report in view.reports)
        yield _gauge("guardian_sessions", "Live sessions.", ["source", "activity"], sessions)
        worst = {(state,): max((r.states[state].score for r in view.reports), default=0) for state in STATES}
        yield _gauge("guardian_worst_score", "The highest score among live sessions.", ["state"], worst)
        open_now = Counter({(state, urgent): 0 for state in CONDITIONS for urgent in ("true", "false")})
        open_now.update((alert.state, str(alert.urgent).lower()) for alert in view.alerts)
        yield _gauge("guardian_open_incidents", "Incidents not yet resolved.", ["state", "urgent"], open_now)
        kinds = {(kind.value,): sum(alert.kind is kind for alert in view.alerts) for kind in Kind}
        yield _gauge("guardian_kind_open_incidents", "Incidents not yet resolved.", ["kind"], kinds)

        healthy = {(name,): not health.error for name, health in view.channels.items()}
        yield _gauge("guardian_channel_up", "0 if the last send failed.", ["channel"], healthy)
        waiting = {(name,): view.waiting.get(name, 0) for name in view.channels}
        yield _gauge("guardian_outbox_waiting", "Alerts not yet sent.", ["channel"], waiting)
        held = {(name,): view.now < (health.held_until or 0) for name, health in view.channels.items()}
        yield _gauge("guardian_channel_capped", "1 while the hourly cap holds an urgent alert.", ["channel"], held)

        by_kind = {(kind.value, event): self._pulse.alerts[kind, event] for kind in Kind for event in get_args(Change)}
        by_state: Counter[tuple[str, str]] = Counter()
        for kind, event in product(Kind, get_args(Change)):
            by_state[kind.state, event] += by_kind[kind, event]
        yield _counter("guardian_alerts", "Alerts since the start.", ["state", "event"], by_state)
        yield _counter("guardian_kind_alerts", "Alerts since the start.", ["kind", "event"], by_kind)


def _counter(name: str, meaning: str, labels: list[str], values: Mapping[Any, float]) -> Metric:
    return _filled(CounterMetricFamily(name, meaning, labels=labels), values)


def _gauge(name: str, meaning: str, labels: list[str], values: Mapping[Any, float]) -> Metric:
    return _filled(GaugeMetricFamily(name, meaning, labels=labels), values)


def _filled(family: CounterMetricFamily | GaugeMetricFamily, values: Mapping[Any, float]) -> Metric:
    for label_values, value in values.items():
        family.add_metric(label_values, value)
    return family
