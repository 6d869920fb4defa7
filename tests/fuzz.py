"""Coverage-guided fuzzing of the readers and parsers: `make fuzz`. Keep any input that it finds as a test."""

import os
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["guardian"]):
    from tests.exercise import exercise, seeds

with tempfile.TemporaryDirectory() as scratch:
    os.environ["HOME"] = scratch
    (corpus := Path(scratch, "corpus")).mkdir()
    for number, seed in enumerate(seeds()):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup(
        [sys.argv[0], str(corpus), "-max_len=6000", *sys.argv[1:]], lambda data: exercise(data, Path(scratch))
    )
    atheris.Fuzz()
