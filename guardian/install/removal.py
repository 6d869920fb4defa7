"""Taking Guardian's daemon, data and configuration off the machine."""

import os
import time
from contextlib import suppress
from pathlib import Path

import psutil

from guardian.config import secrets_in
from guardian.hook import lock
from guardian.install import ledger
from guardian.model.paths import default_config, recordings_folder, state_folder, variables_file
from guardian.model.settings import Settings
from guardian.store.folder import delete_own_files
from guardian.store.overview import Overview
from guardian.store.recordings import own_recordings

_EXIT_SECONDS = 20


def stop_daemon(settings: Settings) -> bool:
    """One that no service manager has stopped. One that is just starting has not yet said which process it is."""
    folder, deadline, told = str(state_folder(settings)), time.monotonic() + _EXIT_SECONDS, False
    while lock.is_held(folder) and time.monotonic() < deadline:
        told = told or _tell_to_stop(settings)
        time.sleep(0.05)
    return not lock.is_held(folder)


def _tell_to_stop(settings: Settings) -> bool:
    """The pid counts only if that process has the lock open."""
    with suppress(psutil.Error):
        if pid := Overview.read(settings, time.time()).health.pid:
            daemon = psutil.Process(pid)
            if str((state_folder(settings) / lock.NAME).resolve()) in (file.path for file in daemon.open_files()):
                daemon.terminate()
                return True
    return False


def delete_data(settings: Settings) -> int:
    """The state and the recordings. Returns how many files they were."""
    count, recordings = delete_own_files(settings), list(own_recordings())
    for file in recordings:
        file.unlink()
    for folder in (recordings_folder(), recordings_folder().parent):
        with suppress(OSError):
            folder.rmdir()
    ledger.tidy()
    return count + len(recordings)


def configuration_files(config: Path, settings: Settings) -> list[Path]:
    """With the credentials that are kept for it in Guardian's own folder. Elsewhere, others may need them."""
    folder = default_config().parent
    named = (Path(secret.file) for secret in secrets_in(settings) if secret.file)
    found = [config, variables_file(), *(file for file in named if file.parent == folder)]
    return [file for file in dict.fromkeys(found) if os.path.lexists(file)]
