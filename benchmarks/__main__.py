"""Speed and memory, on Linux. Every run has a scratch HOME; docs/figures.md holds the results."""

import argparse
import os
import tempfile
from pathlib import Path

from benchmarks import answering, daemon, endurance, reading

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        reading.throughput,
        reading.scaling,
        reading.appends,
        reading.hostile,
        reading.hook,
        daemon.idle,
        daemon.latency,
        answering.taps,
        answering.listens,
        endurance.kills,
        endurance.year,
    )
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", help=f"of {', '.join(BENCHMARKS)}; default: all")
parser.add_argument("--corpus", type=Path, help="a folder of Claude Code transcripts; default: copies of the samples")
options = parser.parse_args()

with tempfile.TemporaryDirectory(prefix="guardian-bench-") as scratch:
    corpus = sorted(options.corpus.resolve().rglob("*.jsonl")) if options.corpus else reading.made_up(Path(scratch))
    for name in options.names or BENCHMARKS:
        (home := Path(scratch, name)).mkdir()
        kept = {key: os.environ[key] for key in ("PATH", "LANG") if key in os.environ}
        os.environ.clear()
        os.environ.update(kept, HOME=str(home))
        print(f"\n{name}: {BENCHMARKS[name].__doc__}", flush=True)
        BENCHMARKS[name](home, corpus)
