"""What counts as a secret value, and the forms in which one can turn up."""

import base64
import re
from collections.abc import Iterator
from dataclasses import dataclass

from kubefault.record.secrets.spellings import from_base64, is_opaque, to_base64, to_bytes

SHORTEST = 6

_KEYWORDS = (
    r"pass(?:w(?:or)?d|phrase|code)|token|secret|credentials?|key-?data"
    r"|(?:access|api|certificate|encryption|private|secret|signing)[_.-]?key"
)
_CREDENTIAL = re.compile(
    rf"(?:{_KEYWORDS}|pass|creds|(?-i:[a-z]P(?:wd|at|AT))|(?:^|[_.-])(?:pwd?|auth|psk)|\w[_.-]pat)"
    r"[_-]?\d*$",
    re.IGNORECASE,
)
_ANOTHER_PASS = re.compile(
    r"(?i)(?:by|com|sur|tres|over|under|multi|ask|low|high|band|first|second|single|render|proxy)"
    r"pass[_-]?\d*$"
    # A pattern, and no personal access token.
    r"|(?:grep|log|file|name|line|search|match|regex|glob|err|error|clude)[_.-]?pat[_-]?\d*$"
)
_AMOUNT = re.compile(r"(?i:^|[_.-])(?i:max|min|num|count|total|per)(?![a-z])|[a-z]Per[A-Z]")
_VARIABLE = re.compile(rf"(?:^|_)(?i:{_KEYWORDS})_|(?<!LABEL)(?<!TAINT)(?<!PUBLIC)_KEY$")
_ABOUT_ONE = re.compile(
    r"_(?:FILE|PATH|DIR|NAME|NAMESPACE|ID|URL|TYPE|MODE|TTL|SECONDS|LENGTH|COUNT|LIMIT|AUDIENCE)$"
)
_SWITCH_OR_PATH = re.compile(
    r"(?i:true|false|yes|no|on|off|null|nil|none|unset|empty|missing|[01]?)|[.~]?(/[a-z\d._-]*)+"
)
_EXPANSION = re.compile(r"\$[({]|^\$\w+$|(?<!\w\$)\$[A-Z_]{2}|`.*`|<<[\w-]+>>|^%[sqv]$")
_PLAINLY_AN_EXPANSION = re.compile(r"\$\(.*\)|\$\{.*\}|^\$[({]|^\$\d$|`.*`|<<[\w-]+>>|^%[sqv]$")
_BOOTSTRAP_TOKEN = re.compile(r"[a-z0-9]{6}\.[a-z0-9]{16}")


@dataclass(frozen=True)
class Credential:
    key: str
    value: str
    span: tuple[int, int] | None = None
    """Where the text that it was found in spells it."""
    is_base64: bool = False
    is_guess: bool = False
    """Only the name beside it says that it is secret."""


def credential(
    key: str,
    written: str,
    span: tuple[int, int] | None = None,
    *,
    is_base64: bool = False,
    is_guess: bool = False,
) -> Credential:
    if is_base64 and (decoded := from_base64(written)) is not None:
        return Credential(
            key, decoded if is_binary(decoded) else decoded.strip(), span, is_base64=True
        )
    if _BOOTSTRAP_TOKEN.fullmatch(written):
        # Its first half is a public name, and kubeadm refuses a token that lacks one.
        return Credential(key, written[7:], span and (span[0] + 7, span[1]))
    return Credential(key, written.strip(), span, is_guess=is_guess)


def names_a_credential(name: str) -> bool:
    if _CREDENTIAL.search(name):
        return not _ANOTHER_PASS.search(name)
    return name.isupper() and bool(_VARIABLE.search(name)) and not _ABOUT_ONE.search(name)


def is_secret_number(name: str, text: str) -> bool:
    """`maxToken: 4096` and `pass: 2` count something."""
    is_long_enough = len(text) >= 4 or re.search("(?i)passw|pwd", name)
    return bool(text.isdigit() and is_long_enough and not _AMOUNT.search(name))


def is_expansion(text: str) -> bool:
    """The value is elsewhere, and the script needs this text to get it."""
    return bool(_EXPANSION.search(text))


def is_reference(value: str, script: str = "") -> bool:
    """As `is_expansion`, but a `$` amid a password needs a sign that a variable follows it."""

    def is_variable(before: str, name: str) -> bool:
        is_one_word = name.isupper() or name.islower() or not is_opaque(name)
        is_set = re.search(rf"(?<![\w$]){name}\b", script)
        return bool((before in " -_./:=" and is_one_word) or is_set or names_a_credential(name))

    if not is_expansion(value):
        return False
    variables = re.findall(r"([^$]?)\$+([A-Za-z_]\w*)", value)
    return bool(_PLAINLY_AN_EXPANSION.search(value)) or any(is_variable(*v) for v in variables)


def may_be_credential(text: str) -> bool:
    return not (_SWITCH_OR_PATH.fullmatch(text.strip()) or is_expansion(text))


def is_public(key: str) -> bool:
    """The API server reads these of a bootstrap token, whose secret is in `token-secret`."""
    return key in ("token-id", "auth-extra-groups") or key.startswith("usage-bootstrap-")


def is_binary(value: str) -> bool:
    return bool(re.search("[\0-\x08\udc80-\udcff]", value))


def pieces_of(value: str) -> Iterator[str]:
    """What gives it away without spelling all of it: a log puts a stamp before each line."""
    content = to_bytes(value)
    if len(content) <= 256:
        yield content.hex()
    if "$$" in value:  # as the kubelet hands it to a container
        yield value.replace("$$", "$")
    if is_binary(value):
        yield to_base64(value)
        for offset in range(3):
            whole_groups = content[offset : offset + (len(content) - offset) // 3 * 3]
            yield base64.b64encode(whole_groups).decode()
    elif "\n" in value:
        lines = map(str.strip, value.splitlines())
        yield from (line for line in lines if not line.startswith("-----"))
    if 57 < len(content) <= 8192:
        yield from (line for line in re.findall(".{1,76}", to_base64(value)) if len(line) > 12)
