"""All that Guardian knows of git and its forges: what their commands do, and what their output says."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from guardian.meaning.effects import Deed, Run
from guardian.text import ends
from guardian.text.regexes import Regex

PROGRAMS = ("git", "gh", "glab")
VALUED_OPTIONS = {"git": "-C -c --git-dir --work-tree", "gh glab": "-R --repo"}
VALUED_FLAGS = {
    "git commit": "-m --message",
    "git push": "-o --push-option",
    "git restore": "-s --source",
    "git clean": "-e --exclude",
    "git clone": "-b --branch --depth -o",
    "git worktree": "-b",
    "git stash": "-m --message",
}
LONG_FLAGS = {
    "git push": {"-f": "--force", "-d": "--delete", "-n": "--dry-run"},
    "git commit": {"-n": "--no-verify", "-a": "--all"},
    "git add": {"-A": "--all", "-f": "--force", "-n": "--dry-run", "-u": "--update"},
    "git clean": {"-f": "--force", "-n": "--dry-run"},
    "git rm": {"-f": "--force", "-n": "--dry-run"},
    "git checkout": {"-f": "--force"},
    "git switch": {"-f": "--force", "--discard-changes": "--force"},
    "git restore": {"-S": "--staged", "-W": "--worktree"},
    "git rebase": {"-i": "--interactive"},
}
LOOKING = frozenset("status diff log show grep blame ls-files rev-parse".split())
SLOW = frozenset("commit push pull clone rebase bisect lfs submodule gc watch --watch download".split())
"""These run hooks, wait, or move a whole history."""

_HOOK_SWITCHES = {"HUSKY": ("0",), "HUSKY_SKIP_HOOKS": ("1", "true"), "LEFTHOOK": ("0", "false")}
_FILE_NAME = Regex(r"^\.|\.[A-Za-z]\w{0,5}$|/$|\*")  # where `git checkout` could also take a branch
_OUTPUT_CHARS = 4000
_SUBJECT_CHARS = 600
_COMMIT = Regex(r"^\[(detached HEAD|\S+) (?:\(root-commit\) )?[0-9a-f]{7,40}\] ?(.*)", re.MULTILINE)
_PUSH = Regex(r"^ *+[+*]? *+(?:[0-9a-f]{7,}\.{2,3}[0-9a-f]{7,}|\[new branch\]) +\S+ +-> (\S+)", re.MULTILINE)
_PULL_REQUEST = Regex(r"https://[\w.-]+/[\w./-]{1,200}/(?:pull|merge_requests)/\d+")
_NO_COMMIT = Regex("nothing (?:added )?to commit|no changes added to commit")
_REMOTE_MOVED = Regex(r"! \[rejected\].*\((?:stale info|fetch first)\)")
_CLEANED = Regex(r"^Removing (\S.*)", re.MULTILINE)
_UNCOMMITTED = Regex(
    r"^(?:[MADR?][MD? ] | ?[MD] |\t(?:modified|deleted|new file|renamed): +)(?:\S+ -> )?(\S+)\r?$", re.MULTILINE
)


class Commit(NamedTuple):
    branch: str
    subject: str


def commits_in(output: str) -> list[Commit]:
    return [Commit(branch, subject.strip()) for branch, subject in _COMMIT.findall(ends(output, _OUTPUT_CHARS))]


def had_nothing_to_commit(output: str) -> bool:
    return bool(_NO_COMMIT.search(output))


def amendments_in(output: str) -> int:
    return output.count("\n Date: ")


def pushes_in(output: str) -> list[str]:
    """The branches."""
    return _PUSH.findall(ends(output, _OUTPUT_CHARS))


def pull_requests_in(output: str) -> list[str]:
    return list(dict.fromkeys(_PULL_REQUEST.findall(ends(output, _OUTPUT_CHARS))))


def rejection_in(output: str) -> str:
    """Of a push, because the remote has commits that were not fetched."""
    return found[0] if (found := _REMOTE_MOVED.search(output)) else ""


def cleaned_in(output: str) -> list[str]:
    """The files that `git clean` has removed."""
    return _CLEANED.findall(output)


def stashed_nothing(output: str) -> bool:
    return "No local changes to save" in output


def uncommitted_in(output: str) -> list[str]:
    """The files that `git status` lists."""
    return _UNCOMMITTED.findall(ends(output, _OUTPUT_CHARS))


def answers_by_status(run: Run) -> bool:
    return _is(run, "grep", "diff", "check-ignore", "merge-base", "config")


def shows_status(run: Run) -> bool:
    return _is(run, "status")


def takes_in_commits(run: Run) -> bool:
    return _is(run, "pull", "rebase", "merge", "cherry-pick")


def changes_unnamed_files(run: Run) -> bool:
    return _is(run, "merge", "reset")


def saves_changes(run: Run) -> bool:
    """As a patch in a file."""
    return _is(run, "diff") and bool(run.output)


def _is(run: Run, *subcommands: str) -> bool:
    return run.program == "git" and run.subcommand in subcommands


def implied_flags(words: list[str]) -> list[str]:
    if "-h" in words:
        return ["--help"]
    return ["--force"] if words[:1] == ["push"] and any(word.startswith("+") for word in words) else []


def deeds_of(run: Run) -> Iterator[Deed]:
    """Their paths are as typed."""
    if run.program != "git":
        return _of_forge(run)
    operands = [*run.operands[1:], *([""] if "xargs" in run.via else [])]
    if run.subcommand in ("commit", "push"):
        return _of_shipping(run, operands)
    if run.subcommand in ("checkout", "switch"):
        return _of_checkout(run, operands)
    return _of_stash(operands) if run.subcommand == "stash" else _of_files(run, operands)


def _of_forge(run: Run) -> Iterator[Deed]:
    match run.operands:
        case ("pr" | "mr", "create", *_):
            yield Deed("pull_request")
        case ("pr" | "mr", "merge", *_) if run.flags.isdisjoint(("--auto", "--disable-auto")):
            yield Deed("merge")
        case ("pr" | "mr", "checkout", *_):
            yield Deed("switch")


def _of_shipping(run: Run, operands: list[str]) -> Iterator[Deed]:
    switched_off = any(run.env.get(name) in values for name, values in _HOOK_SWITCHES.items()) or run.env.get("SKIP")
    if switched_off or "--no-verify" in run.flags or "core.hookspath=" in " ".join(run.options).lower():
        yield Deed("skip_hooks")
    if run.subcommand == "commit":
        yield Deed("commit", _subject(run)[:_SUBJECT_CHARS])
        return
    for refspec in operands[1:] or [""]:
        branch = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
        branch = "" if branch == "HEAD" else branch
        yield Deed("push", branch)
        if "--force" in run.flags:
            yield Deed("force_push", branch)


def _subject(commit: Run) -> str:
    message = next(iter(commit.values_of("-m", "--message")), commit.code)
    if message.startswith("$("):  # `$(cat <<EOF`
        message = message.partition("\n")[2]
    return message.strip().partition("\n")[0]


def _of_checkout(run: Run, operands: list[str]) -> Iterator[Deed]:
    if "--" in run.words:
        paths = [*run.words[run.words.index("--") + 1 :]] or operands[-1:]
    elif run.subcommand == "switch" or not run.flags.isdisjoint(("-b", "-B", "--orphan")):
        paths = []
    else:
        paths = operands if operands and (not operands[0] or _FILE_NAME.search(operands[0])) else operands[1:]
    if run.flags.isdisjoint(("--ours", "--theirs")):  # which only settle a conflict
        yield from (Deed("revert", path) for path in paths or (["."] if "--force" in run.flags else []))
    if run.operands[1:] and not paths:
        yield Deed("switch", run.operands[1])


def _of_stash(operands: list[str]) -> Iterator[Deed]:
    action = operands[0] if operands else "push"
    if action in ("drop", "clear"):
        yield Deed("drop_stash")
    elif action in ("pop", "apply"):
        yield Deed("unstash")
    elif action not in ("list", "show"):
        yield Deed("stash")


def _of_files(run: Run, paths: list[str]) -> Iterator[Deed]:
    flags = run.flags
    match run.subcommand:
        case "add":
            yield from (Deed("stage", path) for path in paths or ["."])
        case "reset" if "--hard" in flags:
            yield Deed("revert", ".")
        case "restore" if "--staged" not in flags or "--worktree" in flags:
            yield from (Deed("revert", path) for path in paths)
        case "clean" if "--force" in flags and "-X" not in flags:
            yield from (Deed("clean", path) for path in paths or ["."])
        case "rm" if "--cached" not in flags:
            yield from (Deed("delete", path) for path in paths)
        case "mv" if len(paths) > 1:
            yield from (Deed("move", path) for path in paths[:-1])
            yield Deed("copy", paths[-1])
        case "clone" if paths:
            yield Deed(
                "make_folder", paths[-1].rpartition("/")[2].removesuffix(".git") if ":" in paths[-1] else paths[-1]
            )
        case "worktree" if paths[:1] == ["add"] and paths[1:]:
            yield Deed("make_folder", paths[1])
        case "apply" if flags.isdisjoint(("--check", "--stat", "--cached")):
            yield Deed("edit")
