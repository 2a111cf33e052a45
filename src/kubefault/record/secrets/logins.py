"""The passwords that a client is given: in a URL, in an option or in a header."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from kubefault.record.secrets.spellings import from_base64, is_opaque, to_bytes
from kubefault.record.secrets.values import (
    Credential,
    credential,
    is_binary,
    is_reference,
    may_be_credential,
)
from kubefault.record.secrets.words import BETWEEN_WORDS, value_at

_URL = re.compile(r"""://([^\s/:"']*):((?:(?!://)[^\s"])*[^\s"/])@(?!sha\d+:)(?=[\w\[$])""")
_URL_TOKEN = re.compile(r"://([\w-]{16,})@")
_PORT = re.compile(r"(?:80|443|\d{4,5})(?:[/,']|\?.*=)")
# An image's digest, a network interface and a systemd unit have an `@` too.
_HOST = re.compile(r"@(?!sha\d+:|if\d|[\w.-]*\.service\b)[\w.-]+(:\d+\b|\()?")
_BEFORE_HOST = re.compile(r"""(?<![^\s"'=])(?!(?i:mailto|e?mail):)[\w.%-]+:([^\s"'/]+)\Z""")

_OPTION = re.compile(
    r"(-(?<![\w-]-)(?:[fgGiIkLNsSv]*[uU]|[pa]|-(?:proxy-)?user|-(?:\w+-)?creds))"
    rf"({BETWEEN_WORDS}|=|)"
)
_USER = re.compile(r"""(["']?)(?!\d+:\d+\b)(?:[\w.@$\\-]|\$\{\w+\}|\$\(\w+\))*:""")
# These end with the option, which means something else to other programs.
_TAKES_A_USER = re.compile(
    r"\bcurl\b.*(?:[uU]|user)\Z|\bctr\b.*\b(?:pull|push|fetch)\b.*-u(?:ser)?\Z|creds\Z"
)
_TAKES_A_PASSWORD = re.compile(
    r"\b(?:docker|podman|nerdctl|buildah|skopeo|helm|oras|crane)\b.*\blogin\b.*-p\Z"
    r"|\bsshpass\W*-p\Z|\bredis-cli\b.*-a\Z"
)

_BASIC = re.compile(r"""uthorization["']?: *\[?["']?[Bb]asic +([\w+/=]{8,})""")
_AUTHORIZATION = re.compile(
    r"""uthorization["']?: *\[?["']?(?![Bb]asic )(?:([\w-]+) +)?([\w.~+/=:-]{6,})"""
    r"""(?=["'\]\\]|[ \t]*\r?$)""",
    re.MULTILINE,
)


def in_urls(text: str) -> Iterator[Credential]:
    for found in _URL.finditer(text):
        is_port = _PORT.match(found[2]) or ("." in found[1] and re.match(r"\d+/", found[2]))
        if not (is_port or found[1].startswith("[") or is_reference(found[2], text)):
            yield _url_password(found, 2)
    for found in _URL_TOKEN.finditer(text):
        if is_opaque(found[1]):
            yield credential("URL token", found[1], found.span(1))
    for host in _HOST.finditer(text):
        near = max(0, host.start() - 200)
        if (login := _BEFORE_HOST.search(text, near, host.start())) is not None:
            around = text[max(0, login.start() - 10) : login.start()] + host[0]
            is_login = host[1] or is_opaque(login[1]) or re.search("(?i)proxy|-x ", around)
            if is_login and not is_reference(login[1], text):
                yield _url_password(login, 1)


def _url_password(found: re.Match[str], group: int) -> Credential:
    password = unquote(found[group], errors="surrogateescape")
    return credential("URL password", password, found.span(group))


def in_options(text: str) -> Iterator[Credential]:
    for option in _OPTION.finditer(text):
        command = _last_command(text[max(0, option.start() - 500) : option.end(1)])
        # A container's `args` do not name the program.
        program = "curl " * (text.startswith("-") and "://" in text)
        if (user := _USER.match(text, option.end())) and _TAKES_A_USER.search(program + command):
            value, span = value_at(text, user.end(), user[1])
        elif _TAKES_A_PASSWORD.search(command) or (
            not option[2] and re.search(r"\b(?:mysql|mariadb)\w* .*-p\Z", command)
        ):
            value, span = value_at(text, option.end())
        else:
            continue
        if may_be_credential(value):
            yield credential("login password", value, span)


def _last_command(script: str) -> str:
    script = re.sub(r"\\\n|,\s*\n|\n[ \t]*(?:- |args:)|\$\([^()]*\)", " ", script)
    script = re.sub(r"""'[^'\n]*'|"[^"\n]*["]""", lambda f: re.sub("[;|&]", " ", f[0]), script)
    return re.split(r"[;|&\n]|\$\(", script)[-1]


def in_headers(text: str) -> Iterator[Credential]:
    for found in _BASIC.finditer(text):
        _, colon, password = (from_base64(found[1]) or "").partition(":")
        if colon and len(to_bytes(password)) > 8 and not is_binary(password):
            yield credential("basic password", password)
        else:
            yield credential("basic password", found[1], found.span(1))
    for found in _AUTHORIZATION.finditer(text):
        # A message can go on in the same way: "authorization: token expired".
        has_scheme = re.fullmatch("(?i)bearer|token|(api-?)?key", found[1] or "")
        if is_opaque(found[2]) or (has_scheme and text.endswith("A", 0, found.start())):
            yield credential("authorization token", found[2], found.span(2))
