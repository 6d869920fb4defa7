"""The commands, flags and paths that stand in a sentence, with or without backticks."""

import re
from typing import Literal

from guardian.text.regexes import Regex

LiteralKind = Literal["command", "flag", "path", "name"]

PROGRAMS = frozenset(
    """git gh glab npm npx pnpm yarn bun bunx deno pip pip3 pipx uv poetry conda pipenv cargo rustup gradle gradlew mvn
    dotnet composer gem apt apt-get dnf yum pacman brew docker docker-compose podman kubectl helm terraform tofu pulumi
    ansible ansible-playbook aws gcloud gsutil az vercel netlify wrangler heroku flyctl firebase supabase prisma
    drizzle-kit alembic flyway psql mysql mongosh redis-cli sqlite3 dropdb systemctl launchctl crontab iptables pm2 sudo
    rm rmdir mv dd mkfs chmod chown killall pkill reboot shutdown curl wget ssh scp rsync sed pytest tox jest vitest tsc
    eslint prettier ruff mypy xcodebuild flutter adb twine""".split()
)
_ALSO_WORDS = frozenset(
    "make go just kill python python3 node php ruby bash sh rails rake bundle mix swift next expo pod fly cdk".split()
)
"""These are programs only before an argument."""
_ARGUMENTS = frozenset(
    """add am amend apply branch build checkout cherry-pick ci clean clone close commit compose config container create
    db delete deploy destroy dev disable down downgrade drain drop exec fetch filter-branch fmt force format generate
    image init install lint login main master merge migrate namespace origin pod pods pr prune publish pull push rebase
    release remove repo reset restart restore revert rm rmi rollback rollout run s3 scale seed serve start stash state
    stop switch sync system tag test uninstall up update upgrade volume worktree flush flushall flushdb
    audit fix cache purge clear new global secret""".split()
)
_WORD = Regex(r" +([\w@~*./:=+^$<>{}-]*[\w*/>}~^-]|\.(?= |$))", re.ASCII)
_NOT_PROSE = Regex(r"[-.~/*]|.*[\d/:=~^_*]|\w+\.\w")
_EXTENSIONS = (
    "py|pyi|ipynb|[cm]?[jt]sx?|jsonc?|jsonl|ya?ml|toml|ini|cfg|conf|env|lock|lockb|mdx?|rst|txt|xml|html|s?css|sql|db"
    "|sqlite3?|sh|ps1|bat|go|mod|sum|rs|rb|php|java|kts?|gradle|swift|dart|cs|csproj|c|h|[ch]pp|tex|bib|csv|tf|tfvars"
    "|tfstate|proto|prisma|properties|pem|key|plist|pbxproj|vue|svelte|snap|nix|lua|exs?"
)
PATH = (
    r"(?:[\w@~*.-]*/[\w@~*./-]*(?<!\.)|\.[a-z][\w.*-]*(?<!\.)|\*\.[\w.*]*[\w*]"
    rf"|[\w*.-]+\.(?:{_EXTENSIONS})|(?:make|docker|jenkins|gem|proc|just|vagrant|pod)file|node_modules)(?![\w(])"
)
_SCRIPT = Regex(r"\./[\w./-]*\w|[\w./-]+\.(?:sh|py|[cm]?js|ts|rb|ps1|bat)")
_FLAG = Regex(r"--?[a-zA-Z][\w=-]*")


def kind_of(code: str) -> LiteralKind:
    """What the text between two backticks is. A `name` may be anything: a branch, a function, a type."""
    first, *others = code.split() or [""]
    if not others and _FLAG.fullmatch(first):
        return "flag"
    if not others and re.fullmatch(PATH, first.lower(), re.ASCII) and not first.startswith("@"):
        return "path"
    return "command" if first in PROGRAMS or (others and (first in _ALSO_WORDS or is_script(first))) else "name"


def is_script(path: str) -> bool:
    return bool(_SCRIPT.fullmatch(path))


def command_at(text: str, program: str, end: int, foreign: bool) -> str | None:
    """The command that `program`, which ends at `end`, begins. In `foreign` letters, no Latin word is prose."""
    words = [program]
    while word := _WORD.match(text, end):
        named = words[-1] == "run" and word[1] not in ("in", "on", "or", "and")
        if not (foreign or named or word[1] in _ARGUMENTS or (_NOT_PROSE.match(word[1]) and word[1].strip("-"))):
            break
        words.append(word[1])
        end = word.end()
    is_known = program.lower() in PROGRAMS
    is_likely = program in _ALSO_WORDS or program.endswith("ctl") or is_script(program) or foreign
    return " ".join(words) if is_known or (is_likely and len(words) > 1) else None
