"""Making sense of untrusted text, and making it safe to keep."""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def ends(text: str, each: int) -> str:
    """The start and the end of a long text, where tools put what matters."""
    return text if len(text) <= 2 * each else f"{text[:each]}\n{text[-each:]}"
