"""The one exception that reaches users as a message instead of a traceback."""

import os


class UserError(Exception):
    """A mistake or a circumstance that the user can mend. The message says how."""

    status = 2


def reason(error: BaseException) -> str:
    """Why something failed, in words that cannot hold transcript text or a credential."""
    if isinstance(error, UserError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return getattr(error, "sqlite_errorname", None) or type(error).__name__


def place_of(error: BaseException) -> str:
    """A fault in Guardian's own code, by its kind and line. Its message may hold transcript text."""
    import traceback  # slow to import, and seldom needed

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {os.path.basename(frame.filename)}:{frame.lineno}"
