"""Where credentials stand in a text: known by their shape, by their place in a command, or by a name beside them."""

import re
from collections.abc import Iterator

from guardian.text.regexes import Regex
from guardian.text.secret_names import Secrecy, secret_names

Extent = tuple[int, int]

# What is in quotes, which may be escaped or cut off; or else one word of a shell.
_VALUE = (
    r"""(?P<secret>(?:[bfru]|\$)?(?P<quote>\"\"\"|'''|\\{0,3}["'`])(?:(?!(?P=quote))(?:\\.|.))*+(?P=quote)?"""
    r"""|(?:[^\s"'`]{1,200}+["'`](?=\w)){0,4}[^\s"'`]{0,2000}[^\s"'`,;)\]}\\])"""
)
# The programs that take a password by an option whose name does not say so.
_PASSWORD_OPTIONS = {
    "-p": r"mysql\w{0,8}|mariadb[\w-]{0,8}|mongo\w{0,8}|sshpass|login|cqlsh|7za?|(?:un)?rar|useradd|usermod|security"
    r"|twine|cypher-shell|couchbase-cli|rabbitmqadmin",
    "-P": r"sqlcmd|bcp|isql|(?:un)?zip|mosquitto_\w{3}|ipmitool|ssh-keygen",
    "-a": r"(?:redis|valkey)-cli",
    "-w": r"ldap\w{3,8}|security",
    "-k": r"openssl",
    "-N": r"ssh-keygen",
    "-b": r"curl|secret set",
    "-c": r"snmp\w{3,8}",
    "-t": r"vercel|doctl",
    "/p:": r"[wx]freerdp\d?",
    **dict.fromkeys(["--value", "--body", "--from-literal"], r"secrets? (?:set|create)|create secret|put-parameter"),
}
# The commands whose next argument is a password.
_BEFORE_A_PASSWORD = (
    r"htpasswd -(?:nb|bn|nbB) \S+|htpasswd(?=(?: -\w+){0,3} -\w{0,5}b)(?: -\w+){1,4}+ \S+ \S+",
    r"rabbitmqctl (?:add_user|change_password|authenticate_user) \S+",
    r"mc (?:alias set|config host add) \S+ \S+ \S+",
    r"net user \S+|login \S+ password|user-secrets set \S+|activate-refresh-token \S+",
    r"(?:vault|bao) (?:login|operator unseal)|(?:wandb|cargo) login|ngrok (?:config add-)?authtoken",
    r"(?:mysql|mariadb-)admin (?:\S+ ){0,8}password|wifi connect \S+ password|wpa_passphrase \S+",
    r"(?:redis|valkey)-cli (?:\S+ ){0,8}(?i:auth)(?: \w+(?= [^\s|;&<>]))?|requirepass",
)
# Between arguments, also where an error shows them as a list: ['mysql', '-p…']
_BREAK, _GAP = r""" ["']?""", r"""(?:["'], |[ =])"""
_READS_A_PASSWORD = (
    r"(?:-stdin\b|--with-token|passphrase-fd|sudo(?: -\w+)* -\w*S|passwd\b|\b(?:log|sign)in\b|\bsecret\b|kinit\b)"
)

# In each pattern, the group `secret` is the credential.
_SHAPES = (
    # Keys and addresses of known makes.
    r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY.*?(?:-----END [A-Z ]{0,50}-----|\Z))",
    r"\b(?P<secret>(?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|hf_|hvs\."
    r"|npm_|pypi-|gsk_|xai-|AIza|ya29\.|SG\.|dop_v1_|eyJ)(?=[\w.+/=-]{0,60}[A-Z\d])[\w.+/=-]{12,}"
    r"|A[KS]IA[A-Z\d]{16}|(?:bot)?\d{8,10}:[\w-]{35})",
    r"(?:hooks\.slack\.com/\w{1,20}|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]+)",
    # In a URL: a password, which a port is not, or a token in place of the user.
    r"://[^\s/:]{0,100}:(?!\d{1,5}/)(?P<secret>[^\s\"']{1,200})@",
    r"://(?P<secret>(?=[a-z._-]{0,40}[A-Z\d])[\w.%~+!-]{10,200}|[\w.%~+-]{20,200})(?::[^\s@/]{0,40})?@",
    r"[?&]code=(?P<secret>[\w.%/~-]{10,})",
    r":(?P<secret>[^\s:@]{1,200})@(?:tcp|unix)\(",
    # In a header.
    r"(?i)\bbearer (?P<secret>[\w.+/=~-]{8,})",
    r"""(?i)authorization[\\"'\]]{0,3} ?[:=,] ?[\\"']{0,2}[a-z][\w-]{1,20} """ + _VALUE,
    r"""(?i)cookie\\?["']?: ?\\?["']?(?P<secret>[\w.-]{1,80}=[^\s;'"]*(?:; ?[^\s;'"]+)*)""",
    # In code, after the user's name: auth=("bob", "…"), smtp.login("bob", "…").
    r"""(?:[Aa]uth|[Ll]ogin|[Cc]redentials?) ?=? ?\([^(),\n]{1,80}, ?(?=\\?["'])""" + _VALUE,
    # In a command: -u user:password, the ways of SQL and PowerShell, and what is fed to a program or a file.
    r"""(?: -[a-zA-Z]{0,5}[uU]| -a(?= )| --(?:proxy-)?user)[ =]?["']?[\w.@\\-]{0,80}[:%,](?!\d{1,5}\s|//)"""
    r"""(?P<secret>[^\s"']{3,})""",
    r"(?i)\b(?:identified (?:with \w{1,40} )?by|set password (?:for \S{1,80} )?=) " + _VALUE,
    r"""assword[^\n]{0,20}[;\s]send (?:-- )?(?=["'])""" + _VALUE,
    r"ConvertTo-SecureString (?:-\w{1,20} ){0,3}" + _VALUE,
    r"\b(?:(?:sqlplus|expdp|impdp) (?:-\w )?|jdbc:oracle:\w{3,4}:)\w{1,40}/(?P<secret>[^\s@]+)",
    rf"\b(?:{'|'.join(_BEFORE_A_PASSWORD)}) (?![-/|&<>]){_VALUE}",
    r""":(?:\d{4,5}|\*):[\w*-]{1,63}:[\w*-]{1,63}:(?P<secret>[^\s"']{1,200}+)(?=.{0,80}pgpass)""",
    r"\b(?:echo|printf)(?: -\w+| [\"']?%s(?:\\n)?[\"']?)? " + _VALUE + r" ?\|[^|;&\n]{0,160}?" + _READS_A_PASSWORD,
    r"\b(?:echo|printf)(?: -n)? " + _VALUE + r" ?>+ ?\S{0,80}(?:password|secret|token|key)(?:\.txt)?(?!\S)",
    _READS_A_PASSWORD + r"[^|;&\n]{0,160}?<<< ?" + _VALUE,
)

_PATTERNS = [Regex(shape) for shape in _SHAPES]
_OPTION_PATTERNS = {
    option: Regex(rf"\b(?:{programs})\b[^|;&\n]{{0,160}}?{_BREAK}{option}{_GAP}?+(?!-){_VALUE}")
    for option, programs in _PASSWORD_OPTIONS.items()
}

_CLOSING = r"""\\{0,3}["'`]?\]?"""
# What stands between a name and its value, with the least secrecy of a name for which it counts.
# Most texts hold no such name, so these are compiled when first needed.
_LINKS = (
    # name = value, name: str = value, ["name"] = value, name := value, name => value, ${name:-value}
    (Secrecy.POSSIBLE, _CLOSING + r"(?:: ?[\w\[\]|&.]{1,30}(?: \| \w+)? = |\s*[:?+]?=+>?\s*|%3[Dd]|:-)"),
    # "name": value, and name: "value"
    (Secrecy.POSSIBLE, r"""(?:\\{0,3}["']\s*:\s*|: ?(?=["']))\[?"""),
    # name: DB_PASSWORD value: …, in YAML, JSON, XML or flags
    (Secrecy.LIKELY, r"""[\s"'\\,]{1,12}(?:--)?\w{0,12}[vV]alue[\s"'\\]{0,3}[:= ]\s*"""),
    # ("name", "value"), and setName("value")
    (Secrecy.LIKELY, r"""(?:\\{0,3}["']\)?(?:, ?|\.\w{1,12}\()|\()(?=\\{0,3}["'])(?!"\w+":)"""),
    # name:value, and name: value unless that is a short word, a path or a test's name
    (Secrecy.LIKELY, r":(?![:/*])"),
    (Secrecy.LIKELY, r": (?=\w{8}|\d{4})(?![Tt]est|\S{0,200}/)"),
    # name: any value, NAME 'value', and "the name is value."
    (Secrecy.SURE, r"\**\s?[:：](?!:)\**\s*(?:[|>]-?\s+)?"),
    (Secrecy.SURE, r""" (?=\\?["'])(?!\S+ (?:not found|already exists))"""),
    (Secrecy.SURE, r"(?i: is:? )(?=\S{3,80}(?:\.? ?$|[.,;] ))"),
)
# After one of these, as after a flag, a space is link enough.
_SETTERS = (" set ", "setenv ", "setx ", "ENV ", " config ", " -x ", " -gx ")
_AFTER_FLAG = r" (?![-|&<>])" + _VALUE
_IN_QUERY = r"=(?P<secret>[^\s\"'&]+)"
_IN_ELEMENT = r"(?: [^<>]{0,80})?>\s*(?P<secret>(?:<!\[CDATA\[)?[^<]{1,400})</"

# What stands where a secret would: a mask, a variable, a template, a version, a keyword.
_PLACEHOLDER = Regex(
    r"""[\s"'`\\]*(?:\[redacted\]?|\$[A-Z_][A-Z\d_]*|\$\{\w+\}?|\$\(.*|\$?\{\{?|<[\w -]+>|[*.…x]*|\d+\.\d+\.\d+"""
    r"|(?i:true|false|yes|no|none|null|nil|undefined|str|string|lambda|await|new|bearer|basic))"
    r"""[\s"'`\\]*"""
)
_PATH = Regex(r"""["']?(?:~|\.{0,2})/[\w.-]+(?:/[\w.-]*)+["']?""")
# Letters with a digit or a sign, a long number, or capitals at random.
_ODD = r"(?=.*[A-Za-z]).*(?:\d|\w[@#$%^&]|\w!\w)|\d{6,19}$|(?:[a-z]?[A-Z]{1,2}(?=[a-z])){4}|.*(?:-\d{4}){2}"
_TECHNICAL = (
    r"[-$~./@#*]|(?!\w+/\w*\d[A-Za-z]+\d\w*$)[\w.-]*/[\w.@*$/-]*$"  # a path, but not bob/9fK2mQ
    r"|.*\.[A-Za-z]{1,5}$|.*\d\.\d|[A-Z]{1,5}-?\d{1,5}$|\d+[a-zA-Z]{1,2}$|\d{4}-\d\d-\d\d"
    r"|(?=\d*[a-f])[a-f\d]{7}$"  # a commit
    r"|(?i:.*(?:python|base\d\d|oauth|sqlite|pbkdf|argon|float|uint|pkcs|http|utf|sha-?\d|aes-?\d|[a-z_.-]v\d\b)|test)"
)


def credentials(text: str) -> Iterator[Extent]:
    """Those of which there is little doubt. They may overlap."""
    for pattern in _PATTERNS + [pattern for option, pattern in _OPTION_PATTERNS.items() if option in text]:
        for one in pattern.finditer(text):
            if not _is_placeholder(one["secret"]):
                yield one.span("secret")
    for name, secrecy in secret_names(text):
        if found := _value_of(name, secrecy):
            yield found.span("secret")


def is_secret(value: str, secrecy: Secrecy) -> bool:
    """Whether a value is one, given the name that it was assigned to."""
    if not secrecy or _is_placeholder(value):
        return False
    if secrecy is Secrecy.SURE:
        return True
    if _PATH.fullmatch(value):
        return False
    word = value.strip("\\\"'`").partition(",")[0]
    looks_the_part = (looks_made_up(word) and not word.isdigit()) or (len(word) >= 10 and word.isalpha())
    return secrecy is Secrecy.LIKELY or looks_the_part


def looks_made_up(word: str) -> bool:
    """It is neither a word nor a path, a version, a date or the name of a technique."""
    return len(word) >= 6 and bool(re.match(_ODD, word[:200])) and not re.match(_TECHNICAL, word[:200])


def _is_placeholder(value: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(value))


def _value_of(name: re.Match[str], secrecy: Secrecy) -> re.Match[str] | None:
    text, end = name.string, name.end()
    before = text[max(0, name.start() - 1) : name.start()]
    if before == "/":  # "/etc/passwd: permission denied"
        secrecy = Secrecy.POSSIBLE
    links = [link + _VALUE for least, link in _LINKS if secrecy >= least]
    if before in ("?", "&"):
        links.insert(0, _IN_QUERY)
        secrecy = max(secrecy, Secrecy.LIKELY)
    elif before in ("<", ":"):
        links.insert(0, _IN_ELEMENT)
    if name[0].startswith("-") or text.endswith(_SETTERS, 0, text.rfind(" ", 0, name.start()) + 1):
        links.append(_AFTER_FLAG)
    found = next(filter(None, (re.compile(link).match(text, end) for link in links)), None)
    return found if found and is_secret(found["secret"], secrecy) else None
