"""Finds credentials and terminal controls in text, and removes them."""

import re

MASK = "[redacted]"

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b]{0,500}(?:\x07|\x1b\\))")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")

_NAME = (
    r"(?:pass(?:word|wd|phrase|wort)|[_-]pass|pwd|secret|token|credentials?|cookie|signature|\bsig"
    r"|contraseña|mot de passe|senha|пароль|密码|パスワード|비밀번호|api ?key|access ?key|private ?key|[_ -]key)"
)
_VALUE = r"""(?P<secret>"[^"\n]{1,400}"?|'[^'\n]{1,400}'?|`[^`\n]{1,400}`?|[^\s"'&]{3,})"""

# Each pattern's `secret` group is masked. These leave no doubt that a credential was there.
_BY_SHAPE = tuple(
    re.compile(pattern)
    for pattern in (
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,50}-----|\Z))",
        r"\b(?P<secret>(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_"
        r"|npm_|pypi-|gsk_|xai-|AIza|ya29\.|SG\.|dop_v1_|eyJ)(?=[\w.+/=-]{0,60}[A-Z\d])[\w.+/=-]{12,}"
        r"|A[KS]IA[A-Z\d]{16}|\d{8,10}:[\w-]{35})",
        r"(?:hooks\.slack\.com/\w{1,20}|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]+)",
        r"://[^\s/:@]{0,100}:(?P<secret>[^\s/]{1,200})@",
        r"(?i)(?:\bbearer|authorization\W{1,4}(?:basic|token)) (?P<secret>[\w.+/=~-]{8,})",
        r"""(?: -u| --user)[ =]?["']?[\w.@-]{0,80}:(?P<secret>[^\s"']+)""",
        rf"\b(?:(?:mysql\w{{0,8}}|sshpass|login)\b[^|;&\n]{{0,120}}? -p|redis-cli\b[^|;&\n]{{0,120}}? -a) ?{_VALUE}",
    )
)
_BY_NAME = tuple(
    re.compile(pattern)
    for pattern in (
        rf"(?i){_NAME}(?: (?:for|of|to)(?: [\w.-]{{1,30}}){{1,4}}?)? (?:is|ist|es|est):? "
        rf"(?=[\"'`]|[a-z]{{0,40}}(?:\d|[!@#$%^*_-]\S)){_VALUE}",
        rf"(?i)\bpass(?:word|phrase)(?: is:?(?= \S{{3,80}}(?:\.? ?$|[.,;] ))|(?= [a-z]{{0,40}}\d)) {_VALUE}",
        rf"""(?i){_NAME}(?:[_-](?:id|base|value|str))?\\?["']? ?[:=：]>? ?\\?{_VALUE}""",
        rf"(?i) --?[\w-]{{0,20}}{_NAME} (?!-){_VALUE}",
    )
)
# One of these is in every name above, and looking for them takes a hundredth of the time.
_NAME_CUES = "pass pwd secret token credential cookie sig contraseña senha пароль 密码 パスワード 비밀번호 key".split()

# A long random-looking word may be a key of a kind that is not listed, or a harmless hash.
_RANDOM = re.compile(
    r"(?<![A-Za-z\d+])(?P<secret>[a-f\d]{32,}|(?=(?:[A-Za-z+]{0,30}\d){3})[A-Za-z\d+]{20,}[\w+/=-]*"
    r"|(?=[\w+/-]{0,39}[a-z]\d{1,3}[A-Z])(?=[\w+/-]{0,39}[A-Z]{2})[A-Za-z\d+/]{40}(?![\w/.]))"
)


def printable(text: str) -> str:
    """One line, without escape sequences, control characters or changes of writing direction."""
    return " ".join(_INVISIBLE.sub("", _ESCAPES.sub("", text)).split())


def printable_with_indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip(" "))] + printable(text)


def holds_credential(text: str) -> bool:
    return any(pattern.search(text) for pattern in _patterns_for(text))


def redact(text: str, keep_ids: bool = False) -> str:
    for pattern in _patterns_for(text) if keep_ids else (*_patterns_for(text), _RANDOM):
        text = pattern.sub(_mask, text)
    return text


def _patterns_for(text: str) -> tuple[re.Pattern[str], ...]:
    folded = text.casefold()
    return _BY_SHAPE + _BY_NAME if any(cue in folded for cue in _NAME_CUES) else _BY_SHAPE


def _mask(match: re.Match[str]) -> str:
    start, end = match.span("secret")
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]
