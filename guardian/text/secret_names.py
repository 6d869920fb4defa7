"""Whether the name of a variable, flag, header or field suggests that its value is a secret."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

from guardian.text.regexes import Regex


class Secrecy(IntEnum):
    NONE = 0
    POSSIBLE = 1
    """It often names something else, as `key` does, so the value has to look the part."""
    LIKELY = 2
    """An everyday word, such as `token`: it names a secret in an assignment, but not in a sentence."""
    SURE = 3


# Names that are not one run of ASCII letters.
_PHRASES = (
    "(?:api|access|private|secret|licen[cs]e) key|(?:pass|seed|recovery) phrase|mot de passe|contraseña|пароль"
    "|密码|密钥|口令|パスワード|비밀번호"
)
_NAME = Regex(rf"(?i:{_PHRASES})|-{{0,2}}[A-Za-z_][A-Za-z\d_.-]{{0,80}}(?<![.-])")

# A word may have others run into its front, as in PGPASSWORD.
_WORDS = {
    Secrecy.SURE: r".*(?:pass(?:word|wd|phrase|wort|code)|secret|(?:api|access|private)key)s?"
    r"|authorization|kennwort|mnemonic|senha",
    Secrecy.LIKELY: r".*(?:token|credentials?|cookies?|pwd|sess(?:ion)?id|(?<!by)(?<!com)(?<!sur)pass)"
    r"|(?:app|auth|enc|license|master|sign|ssh)key|auth|bearer|creds|jwt|t?otp|pin|psk|pw|pswd|cvv"
    r"|sig(?:nature)?",
    Secrecy.POSSIBLE: r"keys?|tokens|login|authenticate|session|sid|salt|hmac|sk|pat",
}
_PATTERNS = {secrecy: Regex(pattern) for secrecy, pattern in _WORDS.items()}
_WORD = Regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PHRASE = Regex(_PHRASES, re.IGNORECASE)
_OPEN_KEYS = frozenset("cache foreign group idempotency issue object partition primary public row sort unique".split())
# A name that ends so is about a secret, or is a file's.
_ABOUT = frozenset(
    "budget count dir endpoint error exception expires expiry field file format length limit method mode name path"
    " policy prompt provider required size stdin timeout ttl type uri url usage warning"
    " c cpp cs go h html java js json jsx log md pem php py rb rs sh sql toml ts tsx txt vue xml yaml yml".split()
)


def secret_names(text: str) -> Iterator[tuple[re.Match[str], Secrecy]]:
    return ((name, secrecy) for name in _NAME.finditer(text) if (secrecy := secrecy_of(name[0])))


@lru_cache(maxsize=4096)
def secrecy_of(name: str) -> Secrecy:
    words = [word.lower() for word in _WORD.findall(name)]
    if _PHRASE.fullmatch(name):
        return Secrecy.SURE
    if not words or words[-1] in _ABOUT or words[0] in ("no", "ask"):  # --no-password takes no value
        return Secrecy.NONE
    *earlier, last = (_secrecy_of_word(word, before) for before, word in pairwise(["", *words]))
    if earlier and last >= Secrecy.LIKELY:  # access_token
        return Secrecy.SURE
    if max(earlier, default=Secrecy.NONE) >= Secrecy.LIKELY:  # DB_PASSWORD_PROD, but also password_reset
        return Secrecy.SURE if name.isupper() else Secrecy.LIKELY
    return Secrecy.LIKELY if name == "KEY" else last


@lru_cache(maxsize=1024)
def last_word(name: str) -> str:
    words = _WORD.findall(name)
    return words[-1].lower() if words else ""


def _secrecy_of_word(word: str, before: str) -> Secrecy:
    if word in ("key", "keys") and before:
        return Secrecy.NONE if before in _OPEN_KEYS else Secrecy.LIKELY
    return next((secrecy for secrecy, pattern in _PATTERNS.items() if pattern.fullmatch(word)), Secrecy.NONE)
