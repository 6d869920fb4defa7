"""The one exception that reaches users as a message instead of a traceback."""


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
