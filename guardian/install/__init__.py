"""Changes to files that are not Guardian's own: the service, the configuration and agents' settings."""

import sys
import sysconfig
from pathlib import Path


def launcher(script: str, module: str) -> list[str]:
    """How another program starts one of Guardian's commands, whatever its PATH and folder."""
    for folder in (Path(sys.argv[0]).absolute().parent, Path(sysconfig.get_path("scripts"))):
        if (folder / script).is_file():
            return [str(folder / script)]
    return [sys.executable, "-P", "-m", module]
