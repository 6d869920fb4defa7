"""What may be a credential, though no syntax says so. It may also be an id, so names are spared this search.

Many commands redact nothing, so the patterns are compiled when first needed.
"""

import re
from collections.abc import Iterator

from guardian.text.credentials import Extent, looks_made_up
from guardian.text.secret_names import Secrecy, secret_names

_NEAR_CHARS = 100

# A long random-looking word may be a key of a kind that is not listed, or a harmless hash.
_RANDOM = (
    r"(?<![A-Za-z\d+])(?:[a-f\d]{32,}|(?=(?:[A-Za-z+]{0,30}\d){3})[A-Za-z\d+]{20,}[\w+/=-]*"
    r"|(?=[\w+/-]{0,39}[a-z]\d{1,3}[A-Z])(?=[\w+/-]{0,39}[A-Z]{2})[A-Za-z\d+/]{40}(?![\w/.]))"
)
# What a site's rules make of a password, as in Winter2026!, but not React@18 or Issue#12.
_BY_THE_RULES = (
    r"""(?<![^\s"'`=:(])(?=\w*[!@#$%^&*])(?=\S{0,40}\d)(?=\S{0,40}[a-z])(?!\w+@v?\d+\b|Issue#)"""
    r"""[A-Z][A-Za-z\d!@#$%^&*]{7,40}(?![^\s"'`,;.)]|\.\w)"""
)

# Beside the names of secrets, these words tell that one may be near.
_ACCESS = (
    r"(?<![a-z])(?:(?:log|sign|get)(?:s|ged|ed|ging|ing)?[ -]?(?:in|on)(?:to)?|unlock\w*|[de][en]crypt\w*|account"
    r"|(?:un|re)?auth(?:enticat|ori[sz])\w+|40[13]|expired|revoked|key|licen[cs]e|(?:admin|root)(?= /|:)|user ?name"
    r"|as root|access denied|password|(?:recovery|access|backup|2fa|verification|security) code"
    r"""|zugang\w*|schlüssel|clave|clé)(?![a-z])|["']root["'],|ключ|токен|логин|令牌|账号|トークン|キー"""
)
_WORD = r"""(?:(?!&\w+=|\*\*)[^\s"'`=:,;|()<>\[\]{}\\\u2e80-\uffff]){6,200}(?<![.?])"""

# Where a sentence gives a password, that may be any word, or several. Grammar ends it, and a state is none.
_GRAMMAR = (
    r"(?:an?|the|my|your|our|no|not|too|now|still|also|only|being|in|on|at|to|for|from|of|with|and|but|or|so|if|when"
    r"|then|that|which|it|this|is|was|as|please|bearer|basic)\b"
)
_STATE = (
    r"(?:\w+(?:ed|ing|ly|ion)|wrong|(?:in)?valid|incorrect|empty|(?:re)?set|sent|null|none|yes|true|false|weak|broken"
    r"|shown|field|form|prompt|hash|auth|login|manager|policy)\b"
)
_PHRASE = (
    rf"(?!{_GRAMMAR}|{_STATE}(?!(?: (?!{_GRAMMAR})[a-z]+){{3}}))"
    rf"(?P<secret>[a-z\d][!#-&*-_a-~]{{3,80}}(?<![.,;:])(?: (?!{_GRAMMAR})[a-z]{{2,20}}\b(?![:=])){{0,24}})"
)
_AFTER_A_NAME = (
    r"(?:(?:'s value| (?:for|of|on|to|de|du|des|für|от|для)(?: [\w.@'-]{1,30}){1,12}?)?"
    r"(?:(?:, which)? (?:is|was|ist|lautet|es|est|é)(?: now| still| probably){0,2}:?"
    r"| (?:was |is )?(?:changed|set|reset) to"
    rf"|:|(?<=phrase),| ?[-=]>| \|) |[是は：] ?)[\"'`]?{_PHRASE}"
)
_IN_A_SENTENCE = (
    rf"\b(?:set|changed?|reset)(?: \w+){{0,3}} pass(?:word|phrase) to {_PHRASE}",
    rf"\b(?:with|using|and)(?: the)? pass(?:word|phrase) {_PHRASE}",
    r"\b(?:use|try|enter) (?P<secret>\S{4,80}) (?:as|for) (?:the|my|your) (?:\w+ )?password",
    rf"(?<!\S)(?!{_GRAMMAR}|w?here|there|what)(?P<secret>\S{{4,80}}) is (?:the|my|our) password(?= for|\W*$)",
    r"\b(?:pin|otp) (?P<secret>\d{4,5})\b",
    r"\b(?:admin|root|(?:cred(?:ential)?s|login|account|zugangsdaten)(?::| is| are| -) [\w.@-]{1,40})"
    rf"(?: / |:(?![\d/]|root))(?!{_GRAMMAR})(?P<secret>[^\s\"'`@]{{4,80}})",
    rf"\b(?:log|sign) ?in as \S{{1,40}} with (?!{_GRAMMAR}|pass)(?P<secret>\S{{4,80}})",
)


def suspects(text: str) -> Iterator[Extent]:
    """They may overlap."""
    yield from (found.span() for pattern in (_RANDOM, _BY_THE_RULES) for found in re.finditer(pattern, text))
    yield from told_secrets(text)


def told_secrets(text: str) -> Iterator[Extent]:
    """Those to which a word nearby points."""
    telling = [*re.finditer(_ACCESS, text, re.IGNORECASE)]
    for name, secrecy in secret_names(text):
        if secrecy >= Secrecy.LIKELY and not text.endswith("/", 0, name.start()):  # or else it is a file's
            telling.append(name)
            if secrecy is Secrecy.SURE and (given := re.compile(_AFTER_A_NAME, re.IGNORECASE).match(text, name.end())):
                yield given.span("secret")
    if not telling:
        return
    for pattern in _IN_A_SENTENCE:
        yield from (found.span("secret") for found in re.finditer(pattern, text, re.IGNORECASE))
    for word in re.finditer(_WORD, text):
        if looks_made_up(word[0]) and any(_is_near(word, sign) for sign in telling):
            yield word.span()


def _is_near(word: re.Match[str], sign: re.Match[str]) -> bool:
    reach = len(" is: ") if sign[0].lower() == "pass" else _NEAR_CHARS  # that is mostly what tests do
    return word.span() != sign.span() and sign.start() - reach < word.end() and word.start() < sign.end() + reach
