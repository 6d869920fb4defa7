"""Prints the alert tables of docs/figures.md, which also describes the folder of data that it needs."""

import argparse
import csv
import json
import random
import tarfile
import tempfile
from collections import Counter
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from guardian.engine.replay import replay
from guardian.follow.discovery import Transcript
from guardian.model.settings import Settings, Source

PARTS = ("held out", "tuned on")
TELLING_STATES = {
    "waited": {"stalled"},
    "blocked": {"blocked", "stalled"},
    "loop": {"erosion"},
    "still_fails": {"erosion"},
    "drift": {"drift"},
    "ignored_rule": {"debt"},
    "forgot_after_compaction": {"debt", "fatigue"},
}
ANY_TROUBLE = {"erosion", "debt", "drift", "stalled"}
SPLICES, SOUND_STEPS, FOREIGN_STEPS, LOOP_STEPS = 100, 12, 30, 24


class Sample(NamedTuple):
    group: str
    part: str
    name: str
    alerts: list


def part_of(name):
    """A third of the tasks and sessions is kept out of all tuning."""
    return PARTS[0] if int(sha256(name.encode()).hexdigest(), 16) % 3 == 0 else PARTS[1]


def session_part(file):
    return part_of(Path(file).stem)


def rows_of(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def records_of(path):
    with open(path, encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def alerts_in(path):
    def refuse(transcript, error):
        raise error

    stories = replay([Transcript(str(path), Source(""))], Settings(), refuse)
    return [alert for story in stories for alert in story.alerts if alert.event != "resolved"]


def is_judgement(alert):
    """A wait or an API error is a fact of the recording, and says nothing of how well Guardian judges."""
    return alert.state not in ("stalled", "blocked") or alert.cause in ("unfinished", "permissions")


def share(hits):
    return f"{sum(hits)} of {len(hits)} ({sum(hits) / len(hits):.1%})" if hits else "none"


def print_table(heading, rows):
    for cells in (heading, ["---"] * len(heading), *rows):
        print(f"| {' | '.join(map(str, cells))} |")
    print()


def print_episodes(episodes, samples):
    alerts = {sample.name: sample.alerts for sample in samples}

    def is_told(episode):
        first, last = int(episode["first_line"]) - 1, int(episode["last_line"]) + 1
        fitting = TELLING_STATES.get(episode["kind"], ANY_TROUBLE)
        cited = (item.line for alert in alerts[episode["file"]] if alert.state in fitting for item in alert.evidence)
        return any(first <= line <= last for line in cited)

    def told(visible, part):
        return share([is_told(e) for e in episodes if e["visible"] == visible and session_part(e["file"]) == part])

    kinds = {"counting": "by counting", "reading": "only by reading with understanding", "no": "not at all"}
    rows = [[words, *(told(visible, part) for part in PARTS)] for visible, words in kinds.items()]
    print_table(["Real trouble, visible beforehand", *(f"Told, {part}" for part in PARTS)], rows)


def print_rates(samples):
    def rate(group, part, urgent):
        chosen = (sample for sample in samples if (sample.group, sample.part) == (group, part))
        return share([any(is_judgement(a) and a.urgent >= urgent for a in sample.alerts) for sample in chosen])

    groups = dict.fromkeys(sample.group for sample in samples)
    rows = [[group, *(rate(group, part, urgent) for urgent in (True, False) for part in PARTS)] for group in groups]
    print_table(["Transcripts", *(f"{rank}, {part}" for rank in ("Urgent", "Any alert") for part in PARTS)], rows)


def print_pages(sessions):
    pages = {
        (alert.incident, f"{alert.state} {alert.cause or ''}".strip(), sample.part)
        for sample in sessions
        for alert in sample.alerts
        if alert.urgent
    }
    counts = Counter((kind, part) for _, kind, part in pages)
    rows = [[kind, *(counts[kind, part] for part in PARTS)] for kind in sorted({kind for kind, _ in counts})]
    print_table(["Urgent incidents in the real sessions", *(part.capitalize() for part in PARTS)], rows)


def print_splices(folder, runs, scratch):
    """A sound start, then steps of another benchmark's task, or a few of its own over and over."""
    rng, hits, tasks = random.Random(0), {"drift": [], "erosion": []}, []
    for run in runs:
        if run["success"] == "1" and run["agent"] == "mini-swe-agent":
            goal, steps = goal_and_steps(folder / run["file"])
            if len(steps) >= FOREIGN_STEPS + 5:
                tasks.append((run["source"], goal, steps))
    for source, goal, steps in rng.sample(tasks, min(SPLICES, len(tasks))):
        foreign = rng.choice([other for origin, _, other in tasks if origin != source])[5 : 5 + FOREIGN_STEPS]
        alerts = alerts_of_splice(goal, steps[:SOUND_STEPS] + foreign, scratch)
        hits["drift"].append(any(alert.state == "drift" for alert in alerts))
        cycle = steps[SOUND_STEPS : SOUND_STEPS + rng.randint(1, 4)]
        if not any("sleep" in str(call["input"]) for call, _ in cycle):  # which would be polling
            alerts = alerts_of_splice(goal, steps[:SOUND_STEPS] + cycle * (LOOP_STEPS // len(cycle)), scratch)
            hits["erosion"].append(any(alert.state == "erosion" and alert.urgent for alert in alerts))
    rows = [
        [f"{FOREIGN_STEPS} steps of another benchmark's task: any drift alert", share(hits["drift"])],
        [f"The next one to four steps, repeated to make {LOOP_STEPS}: an urgent alert", share(hits["erosion"])],
    ]
    print_table([f"Fault, after {SOUND_STEPS} real steps of a successful run", "Told"], rows)


def goal_and_steps(path):
    records = records_of(path)
    results = {record["id"]: record for record in records if record["type"] == "tool_result"}
    calls = (record for record in records if record["type"] == "tool_call" and record["id"] in results)
    return next(record for record in records if record["type"] == "user"), [(c, results[c["id"]]) for c in calls]


def alerts_of_splice(goal, steps, scratch):
    records = [goal, *(record | {"id": str(number)} for number, step in enumerate(steps) for record in step)]
    (path := scratch / "splice.jsonl").write_text(
        "".join(json.dumps(record | {"ts": None}) + "\n" for record in records)
    )
    return alerts_in(path)


def unpacked(data, name, scratch):
    if (data / name).is_dir():
        return data / name
    with tarfile.open(data / f"{name}.tar.xz") as archive:
        archive.extractall(scratch, filter="data")
    return scratch / name


def main(data, scratch):
    runs_folder, sessions_folder = unpacked(data, "runs", scratch), unpacked(data, "sessions", scratch)
    runs = sorted(rows_of(runs_folder / "labels.tsv"), key=lambda run: run["success"] != "1")
    groups = {"1": "Successful benchmark runs", "0": "Failed benchmark runs"}
    graded = [
        Sample(groups[run["success"]], part_of(run["task"]), run["file"], alerts_in(runs_folder / run["file"]))
        for run in runs
    ]
    files = [fact["file"] for fact in records_of(sessions_folder / "facts.jsonl") if not fact["subagent"]]
    sessions = [Sample("Real sessions", session_part(file), file, alerts_in(sessions_folder / file)) for file in files]
    print_episodes([row for row in rows_of(data / "episodes.tsv") if row["file"] in files], sessions)
    print_rates(graded + sessions)
    print_pages(sessions)
    print_splices(runs_folder, runs, scratch)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="make accuracy", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA=FOLDER", help="it holds runs, sessions and episodes.tsv")
    with tempfile.TemporaryDirectory(prefix="guardian-accuracy-") as name:
        try:
            main(parser.parse_args().data, Path(name))
        except FileNotFoundError as error:
            parser.error(f"{error.filename} is missing")
