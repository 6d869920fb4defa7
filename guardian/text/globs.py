"""Path patterns as checksums, so that a checkpoint can match paths and hold none."""

from guardian.text.words import checksum

Piece = tuple[int, int]
"""The length and checksum of the text between two stars."""
Part = tuple[Piece, ...]
"""The pattern of one name. Without pieces it stands for any number of folders."""
Glob = tuple[Part, ...]

_ANY_FOLDERS: Part = ()


def hashed_glob(pattern: str, anchored: bool = False) -> Glob | None:
    """`*` and `**` are wildcards, and a folder covers all that is in it. None if it would cover everything."""
    names = [name for name in pattern.lower().removeprefix("~").split("/") if name not in ("", ".", "..")]
    while names and not names[-1].strip("*"):
        names.pop()
    parts = [_ANY_FOLDERS if name == "**" else tuple(map(_piece, name.split("*"))) for name in names]
    if not parts:
        return None
    return tuple(parts) if anchored else (_ANY_FOLDERS, *parts)


def matches(glob: Glob, path: str) -> bool:
    names = [name for name in path.lower().split("/") if name]
    reached = {0}
    for part in glob:
        if part:
            reached = {n + 1 for n in reached if n < len(names) and _fits(part, names[n])}
        else:
            reached = set(range(min(reached), len(names)))
        if not reached:
            return False
    return True


def _piece(text: str) -> Piece:
    return len(text), checksum(text)


def _fits(part: Part, name: str) -> bool:
    if len(part) == 1:
        return len(name) == part[0][0] and _piece(name) == part[0]
    first, *middle, last = part
    start, end = first[0], len(name) - last[0]
    if start > end or _piece(name[:start]) != first or _piece(name[end:]) != last:
        return False
    for piece in middle:
        size = piece[0]
        found = next((at for at in range(start, end - size + 1) if _piece(name[at : at + size]) == piece), None)
        if found is None:
            return False
        start = found + size
    return True
