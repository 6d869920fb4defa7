"""Coverage-guided fuzzing of the readers and parsers: `make fuzz`. Keep any input that it finds as a test."""

import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["guardian"]):
    from tests.exercise import database_seeds, exercise, exercise_database, seeds

DATABASE = b"\0"
"""An input that starts with this goes to the database readers."""


def run(data):
    if data.startswith(DATABASE):
        exercise_database(data[1:], Path(scratch))
    else:
        exercise(data, Path(scratch))


with tempfile.TemporaryDirectory() as scratch:
    os.environ["HOME"] = scratch
    (corpus := Path(scratch, "corpus")).mkdir()
    for number, seed in enumerate([*seeds(), *(DATABASE + seed for seed in database_seeds())]):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([sys.argv[0], str(corpus), "-max_len=6000", "-timeout=20", *sys.argv[1:]], run)
    atheris.Fuzz()
