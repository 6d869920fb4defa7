"""Checks of many ecosystems, known by name and by output, and which run covers which."""

import random

import pytest

from guardian.meaning.checking.ledger import CheckRun, unreplaced
from guardian.meaning.checking.probes import probes_in
from guardian.meaning.checking.results import read_results
from guardian.meaning.scripts import effects_of

RUNNERS = {
    "pytest -q": (
        "tests",
        "\x1b[31m1 failed\x1b[0m, \x1b[32m4 passed\x1b[0m in 0.1s",
        "\x1b[32m5 passed\x1b[0m in 0.1s",
    ),
    "poetry run pytest": (
        "tests",
        "ERROR tests/test_a.py\n===== 1 error in 0.11s =====",
        "=== 5 passed, 1 xfailed in 0.1s ===",
    ),
    "python manage.py test": (
        "tests",
        "Ran 9 tests in 0.2s\r\n\r\nFAILED (errors=2)\r\n",
        "Ran 9 tests in 0.2s\r\n\r\nOK\r\n",
    ),
    "tox -e py312": (
        "tests",
        "  py312: FAIL code 1 (3.1 seconds)\n  evaluation failed :(",
        "  py312: OK (3.1 seconds)\n  congratulations :)",
    ),
    "npx vitest run": (
        "tests",
        " Test Files  1 failed | 3 passed (4)\n      Tests  20 passed (20)",
        "      Tests  21 passed (21)",
    ),
    "yarn mocha": ("tests", "  7 passing (9ms)\n  2 failing", "  9 passing (9ms)"),
    "node --test": ("tests", "ℹ tests 4\nℹ pass 3\nℹ fail 1", "ℹ tests 4\nℹ pass 4\nℹ fail 0"),
    "deno test": ("tests", "FAILED | 3 passed | 1 failed (20ms)", "ok | 4 passed | 0 failed (20ms)"),
    "npx playwright test": ("tests", "  1 failed\n    [chromium] › a.spec.ts:3:1\n  5 passed (4s)", "  6 passed (4s)"),
    "npx ng test": ("tests", "Executed 9 of 9 (1 FAILED) (0.1 secs)", "TOTAL: 9 SUCCESS"),
    "go test ./...": (
        "tests",
        "FAIL\tshop/a [build failed]\nok  \tshop/b\t0.01s",
        "ok  \tshop/a\t0.2s\tcoverage: 80.0%",
    ),
    "cargo test": (
        "tests",
        "test result: FAILED. 3 passed; 1 failed;",
        "test result: ok. 4 passed; 0 failed;\n\nrunning 0 tests",
    ),
    "cargo nextest run": (
        "tests",
        "Summary [ 0.1s] 4 tests run: 3 passed, 1 failed",
        "Summary [ 0.1s] 4 tests run: 4 passed",
    ),
    "./mvnw -q test": (
        "tests",
        "[ERROR] Tests run: 9, Failures: 0, Errors: 1",
        "[INFO] Tests run: 9, Failures: 0, Errors: 0",
    ),
    "./gradlew :app:test": ("tests", "9 tests completed, 1 failed\nBUILD FAILED in 3s", "BUILD SUCCESSFUL in 3s"),
    "sbt test": ("tests", "[info] *** 1 TEST FAILED ***", "[info] All tests passed."),
    "dotnet test": (
        "tests",
        "Test summary: total: 9, failed: 1, succeeded: 8",
        "Test summary: total: 9, failed: 0, succeeded: 9",
    ),
    "bin/rails test": (
        "tests",
        "9 runs, 20 assertions, 0 failures, 1 errors",
        "9 runs, 20 assertions, 0 failures, 0 errors",
    ),
    "bundle exec rspec": (
        "tests",
        "0 examples, 0 failures, 1 error occurred outside of examples",
        "9 examples, 0 failures",
    ),
    "vendor/bin/phpunit": ("tests", "ERRORS!\nTests: 9, Assertions: 12, Errors: 1.", "OK (9 tests, 12 assertions)"),
    "php artisan test": (
        "tests",
        "  Tests:    1 failed, 8 passed (12 assertions)",
        "  Tests:    9 passed (12 assertions)",
    ),
    "mix test": ("tests", "1 doctest, 9 tests, 2 failures", "1 doctest, 9 tests, 0 failures"),
    "swift test": (
        "tests",
        "\t Executed 9 tests, with 1 failure (0 unexpected)",
        "\t Executed 9 tests, with 0 failures",
    ),
    "xcodebuild -scheme App test": ("tests", "** TEST FAILED **", "** TEST SUCCEEDED **"),
    "ctest --test-dir build": (
        "tests",
        "89% tests passed, 1 tests failed out of 9",
        "100% tests passed, 0 tests failed out of 9",
    ),
    "flutter test": ("tests", "00:02 +8 -1: Some tests failed.", "00:02 +9: All tests passed!"),
    "bazel test //...": (
        "tests",
        "Executed 2 out of 2 tests: 1 test passes and 1 fails locally.",
        "Executed 2 out of 2 tests: 2 tests pass.",
    ),
    "bats test": ("tests", "ok 1 adds\nnot ok 2 rounds", "1..2\nok 1 adds\nok 2 rounds"),
    "prove -l": ("tests", "Result: FAIL", "All tests successful.\nResult: PASS"),
    "meson test -C build": ("tests", "Ok:     8\nFail:   1", "Ok:     9\nFail:   0"),
    "docker compose run --rm web pytest": ("tests", "1 failed, 8 passed in 1s", "9 passed in 1s"),
    "./run.sh": ("tests", "[  PASSED  ] 8 tests.\n[  FAILED  ] 1 test, listed below:", "[  PASSED  ] 9 tests."),
    "uv run mypy src": (
        "types",
        "Found 1 error in 1 file (checked 9 source files)",
        "Success: no issues found in 9 source files",
    ),
    "pyright": ("types", "1 error, 0 warnings, 0 informations", "0 errors, 1 warning, 0 informations"),
    "vendor/bin/phpstan analyse": ("types", " [ERROR] Found 2 errors", " [OK] No errors"),
    "npx eslint .": (
        "lint",
        "/a/b.js\n  1:7  error  'x' is unused  no-unused-vars",
        "/a/b.js\n  1:7  warning  'x' is unused",
    ),
    "flake8": ("lint", "./a.py:1:80: E501 line too long", ""),
    "cargo clippy -- -D warnings": (
        "lint",
        "error: could not compile `a` (lib)",
        "    Finished `dev` profile target(s) in 1s",
    ),
    "shellcheck run.sh": ("lint", "In run.sh line 3:\n  ^-- SC2086 (info): Double quote", ""),
    "rubocop": ("lint", "9 files inspected, 2 offenses detected", "9 files inspected, no offenses detected"),
    "gofmt -l .": ("lint", "fee/fee.go", ""),
    "go build ./...": ("build", "# shop/a\na/a.go:3:2: undefined: rate", ""),
    "cmake --build build": ("build", "ninja: build stopped: subcommand failed.", "[2/2] Linking CXX executable shop"),
    "dotnet build": ("build", "Build FAILED.\n    1 Error(s)", "Build succeeded.\n    0 Error(s)"),
    "gh pr checks 7": ("ci", "lint\tpass\t3s\turl\ntest\tfail\t9s\turl", "test\tpass\t9s\turl\ndocs\tskipping\t0\turl"),
    "gh run watch 7": ("ci", "X main CI · 7\n✓ lint in 3s", "* main CI · 7\n\n✓ main CI · 7\n✓ lint in 3s"),
}


def results(command, output="", status="succeeded"):
    return [(one.kind, one.passed) for one in read_results(probes_in(effects_of(command)), output, status)]


@pytest.mark.parametrize("command", RUNNERS)
@pytest.mark.parametrize("masked", ["{} 2>&1 | tail -20", "{} || true"])
def test_the_output_tells_where_the_status_is_lost(command, masked):
    kind, red, green = RUNNERS[command]
    assert results(masked.format(command), red) == [(kind, False)]
    assert results(masked.format(command), green) == [(kind, True)]


@pytest.mark.parametrize(
    ("command", "output", "status"),
    [
        ("pytest -k nothing", "9 deselected in 0.1s", "failed"),
        ("go test ./cmd", "?   \tshop/cmd\t[no test files]", "succeeded"),
        ("cargo test nothing", "running 0 tests\ntest result: ok. 0 passed; 0 failed; 9 filtered out", "succeeded"),
        ("npm test", 'npm error Missing script: "test"', "failed"),
        ("pytest", "bash: pytest: command not found", "failed"),
        ("pytest > /tmp/out.log 2>&1 &", "", "succeeded"),
        ("pytest | head -1", "=== test session starts ===", "succeeded"),
        ("timeout 5 pytest", "....", "unknown"),
        ("pip install pytest", "Successfully installed pytest", "succeeded"),
        ("rustc /tmp/try.rs", "error[E0308]: mismatched types", "failed"),
        ("if [ -x ./check.sh ]; then ./check.sh; fi", "", "succeeded"),
        ("npm ci", "added 9 packages", "succeeded"),
        ("ruff format .", "1 file reformatted", "succeeded"),
        ("git log -1", "Fix: 1 failed, 40 passed", "succeeded"),
        ("docker logs ci", "1 failed, 40 passed", "succeeded"),
        ("gh pr checks", "lint\tpass\t3s\turl\ntest\tpending\t0\turl", "failed"),
        ("gh pr checks", "test\tpending\t0\turl\nlint\tpass\t3s\turl", "failed"),
        ("tsc && git commit -am x", "nothing to commit, working tree clean", "failed"),
    ],
)
def test_a_run_without_a_result_is_no_check(command, output, status):
    assert results(command, output, status) == []


@pytest.mark.parametrize(
    ("command", "output", "status", "wanted"),
    [
        ("tsc && pytest", "1 failed in 0.1s", "failed", [("types", True), ("tests", False)]),
        ("tsc && pytest", "a.ts(1,1): error TS1005: ';' expected.", "failed", [("types", False)]),
        (
            "pytest; ruff check .",
            "1 failed in 0.1s\nAll checks passed!",
            "succeeded",
            [("tests", False), ("lint", True)],
        ),
        ("pytest && git push", "9 passed in 0.1s\nerror: failed to push some refs", "failed", [("tests", True)]),
        ("mypy && pytest --cov", "9 passed in 0.1s", "failed", [("types", True), ("tests", False)]),
        ("python test_fee.py", "Traceback (most recent call last):\nAssertionError", "succeeded", [("tests", False)]),
        ("python test_fee.py", "", "succeeded", [("tests", True)]),
        ("pytest && ./deploy.sh", "Killed", "failed", [("tests", False)]),
        ("pytest", "WARNING sync: 1 failed\n9 passed in 0.1s", "succeeded", [("tests", True)]),
        ("pytest --cov", "FAIL Required coverage not reached\n9 passed in 0.1s", "failed", [("tests", False)]),
        ("npm test", "Tests: 9 passed\nsomething else went wrong", "failed", [("tests", False)]),
        ("npm test | tail", "Tests: 9 passed\nnpm error code 1", "succeeded", [("tests", False)]),
        ("pytest >/dev/null && echo ok || echo FAILED", "FAILED", "succeeded", [("tests", False)]),
        ("pytest | tail -1; echo rc=${PIPESTATUS[0]}", "Aborted\nrc=134", "succeeded", [("tests", False)]),
        ("tsc | grep -c 'error TS'", "3", "succeeded", [("types", False)]),
        ("make check", "9 passed in 0.1s\na.py:3: error: bad", "failed", [("types", False), ("tests", True)]),
        ("git commit -am x", "mypy.......Failed\nruff.......Passed", "failed", [("types", False), ("lint", True)]),
        ("git commit -am x", "[main 3f1c2ab] Mend the 2 failed tests\n 1 file changed", "succeeded", []),
        ("./gradlew build -x test", "BUILD SUCCESSFUL in 3s", "succeeded", [("build", True)]),
    ],
)
def test_each_check_of_a_script_gets_its_own_result(command, output, status, wanted):
    assert sorted(results(command, output, status)) == sorted(wanted)


@pytest.mark.parametrize(
    ("red", "green", "covers"),
    [
        ("pytest tests/test_a.py::test_b", "python -m pytest tests/test_a.py -x --tb short", True),
        ("pytest", "pytest tests/", True),
        ("pytest -k a", "pytest -k 'a or b'", True),
        ("make test", "pytest -n 4", True),
        ("npm run test:unit", "npm test", True),
        ("npx tsc --noEmit", "npm run typecheck", True),
        ("cd web && npm test", "npm --prefix web test", True),
        ("go test ./a -run X", "go test -race -count 1 ./...", True),
        ("./gradlew test", "./gradlew clean build", True),
        ("cargo test -p a", "cargo test --workspace", True),
        ("pytest", "pytest --lf", False),
        ("pytest", "pytest --deselect tests/test_a.py::test_b", False),
        ("pytest", "pytest -m 'not slow'", False),
        ("pytest", "pytest -kfee", False),
        ("pytest", "npm test", False),
        ("python -m unittest", "python -m unittest tests.test_a", False),
        ("npm test", "npm test -- --silent fee", False),
        ("npm test", "npx jest --testPathPattern=fee", False),
        ("npm test", "npx jest --testPathIgnorePatterns=fee", False),
        ("npm run test:e2e", "npm test", False),
        ("pnpm -r test", "pnpm --filter web test", False),
        ("cd api && npm test", "cd web && npm test", False),
        ("cargo test", "cargo test rounds", False),
        ("mvn test", "mvn test -Dtest=FeeTest", False),
        ("make test", "make test TESTS=fee", False),
        ("go test ./...", "go test .", False),
        ("golangci-lint run", "go vet ./...", False),
        ("ruff check .", "ruff format --check .", False),
        ("mypy .", "ruff check .", False),
    ],
)
def test_only_a_run_of_the_same_kind_and_as_wide_covers_a_failure(red, green, covers):
    def runs(command, passed):
        return [CheckRun(one.kind, passed, (passed, 0, 0), one) for one in probes_in(effects_of(command))]

    failures = runs(red, False)
    assert failures
    assert all(run.passed for run in unreplaced(failures + runs(green, True))) == covers


def test_no_script_around_a_red_run_turns_it_green():
    rng = random.Random(0)
    others = ["./deploy.sh", "git commit -am x", "make check", "cd web", "grep -c x y", "gh pr checks", "tsc"]
    joints = [" && ", "; ", " || true; ", " | tail; ", '; echo "exit $?"; ', " 2>&1 | tee out.log && "]
    for command, (kind, red, _) in [*RUNNERS.items()] * 10:
        parts = [f"{command} | tail", *rng.sample(others, 2)]
        rng.shuffle(parts)
        script = "".join(part + rng.choice(joints) for part in parts) + "true"
        found = results(script, red, rng.choice(["succeeded", "failed", "unknown"]))
        assert (kind, True) not in found or not all(passed for _, passed in found), script
