"""Making and comparing the files of a scratch home."""

import os
import time

from guardian.text.times import DAY


def put(path, text="the user's own\n", days_old=0):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    for aged in (path, path.parent):
        os.utime(aged, (time.time() - days_old * DAY,) * 2)
    return path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
