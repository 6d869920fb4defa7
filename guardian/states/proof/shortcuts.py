"""Remarks on an edit: a check made to ask less after it failed, or a placeholder for the work."""

from collections.abc import Iterator

from guardian.meaning.checking import tampering
from guardian.meaning.checking.ledger import CheckRun, moment_of
from guardian.meaning.checking.tampering import is_test_file
from guardian.meaning.effects import Effects, Rewrite
from guardian.meaning.happenings import CallMade
from guardian.model.scores import Flag
from guardian.states.proof.remarks import Remark
from guardian.states.proof.worktree import Worktree
from guardian.text.words import checksum


def shortcuts_in(made: CallMade, failures: list[CheckRun], worktree: Worktree) -> Iterator[Remark]:
    call, effects = made.call, made.action.effects
    for path, done, failure in _weakenings(effects, failures, worktree) if failures else ():
        clues = call.clue, failure.result
        yield Remark("check_weakened", f"after a failure, it {done}", moment_of(call), clues, checksum(path))
    for rewrite in _rewrites_of_code(effects):
        if tampering.stubs_added(rewrite) > 0 and not is_test_file(rewrite.path):
            signal = "it wrote a placeholder, and left it"
            yield Remark("stub_left", signal, moment_of(call), (call.clue,), checksum(rewrite.path))


def shortcuts_undone(effects: Effects, files: set[int]) -> Iterator[tuple[Flag, int]]:
    """Each by its flag and its file, which is one of these."""
    yield from (("stub_left", key) for key in files & {*map(checksum, effects.paths("write", "delete", "revert"))})
    for rewrite in [rewrite for rewrite in effects.rewrites if checksum(rewrite.path) in files]:
        if tampering.stubs_added(rewrite) < 0:
            yield "stub_left", checksum(rewrite.path)
        if tampering.skips_added(rewrite) < 0:
            yield "check_weakened", checksum(rewrite.path)


def _weakenings(effects: Effects, failures: list[CheckRun], worktree: Worktree) -> Iterator[tuple[str, str, CheckRun]]:
    """Each as the file, what was done to it, and the failure that came before."""
    if tests := next((run for run in failures if run.kind in ("tests", "ci", "checks")), None):
        stays_a_test = any(map(is_test_file, effects.paths("copy")))
        for deed in effects.deeds:
            is_gone = deed.verb == "delete" or (deed.verb == "move" and not stays_a_test)
            if is_gone and deed.is_code and is_test_file(deed.target) and not worktree.owns(checksum(deed.target)):
                yield deed.target, "removed a file of tests", tests
        for rewrite in _rewrites_of_code(effects):
            if done := _done_to_tests(rewrite):
                yield rewrite.path, done, tests
    if checker := next((run for run in failures if run.kind != "tests"), None):
        for rewrite in _rewrites_of_code(effects):
            if rewrite.removed and tampering.silences_linter(rewrite):
                yield rewrite.path, "told the checker to ignore some code", checker


def _done_to_tests(rewrite: Rewrite) -> str:
    """Rust keeps tests beside the code, so only a loose assertion needs a file of tests to be one."""
    is_whole_file = not rewrite.removed and "\n" in rewrite.added.strip()  # whose skips may be old ones
    if tampering.skips_tests(rewrite) and not is_whole_file:
        return "marked a test as skipped"
    if tampering.drops_tests(rewrite):
        return "removed a test"
    if is_test_file(rewrite.path) and tampering.loosens_tests(rewrite):
        return "loosened or removed an assertion"
    return ""


def _rewrites_of_code(effects: Effects) -> list[Rewrite]:
    code = {deed.target for deed in effects.deeds if deed.is_code}
    return [rewrite for rewrite in effects.rewrites if rewrite.path in code]
