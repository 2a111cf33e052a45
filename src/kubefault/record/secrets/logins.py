"""The passwords that a client is given: in a URL, in an option, in a header or on its input."""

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
_AFTER_A_LOGIN = re.compile(r"(?!\dx\.)[\w.-]+?(?:(:\d+)|(\.[a-z]{2,}))?(?![\w.:-])")
_QUERY = re.compile(
    r"""(?:\?|&(?:amp;)?|\\u0026)((?i:key|sig|(?:x-\w+-)?signature))=(?!/|SIG[A-Z]{3})"""
    r"""([\w%+/=.~$-]*[\w=])"""
)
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

_PRINTED = re.compile(r"""(?:echo(?: +-[ne]+)*|printf(?: +["']?%s(?:\\n)?["']?)?) +""")
_READS_A_PASSWORD = (
    r"(?:(?:[^|;&\n]|\\\n){0,300}?(?:--(?:password|token)-stdin|--with-token|passwd\b.*--stdin)"
    r"|sudo(?: +-\w+)* +-\w*S|(?:sudo +)?(?:kinit|(?P<pairs>chpasswd)"
    r"|(?:docker|podman|nerdctl|buildah|skopeo|helm registry|oras|oc|vault|argocd) login))\b"
)
_INTO_A_LOGIN = re.compile(rf"""(?:\\n)?\\*["']?(?:\s|\\\n)*\|(?:\s|\\\n)*{_READS_A_PASSWORD}""")
_HERE_STRING = re.compile(r"<<< *")
_LOGIN_BEFORE = re.compile(rf"\s*{_READS_A_PASSWORD}")

_BASIC = re.compile(r"""uthorization["']?: *\[?["']?[Bb]asic +([\w+/=]{8,})""")
_AUTHORIZATION = re.compile(
    r"""uthorization["']?: *\[?["']?(?![Bb]asic )(?:([\w-]+) +)?([\w.~+/=:-]{6,})"""
    r"""(?=["'\]\\]|[ \t]*\r?$)""",
    re.MULTILINE,
)


def in_urls(text: str) -> Iterator[Credential]:
    for found in _URL.finditer(text):
        if not (_is_a_port(found) or found[1].startswith("[") or is_reference(found[2], text)):
            yield _url_password(found, 2)
    for found in _URL_TOKEN.finditer(text):
        if is_opaque(found[1]):
            yield credential("URL token", found[1], found.span(1))
    for found in _QUERY.finditer(text):
        # `?key=colour` and `?sig=TERM` ask for something.
        value = unquote(found[2], errors="surrogateescape")
        is_long = len(value) >= 8 if "sig" in found[1].lower() else re.search(r"[^\W_]{16}", value)
        if may_be_credential(value) and (is_long or is_opaque(value)):
            yield credential(f"URL {found[1]}", value, found.span(2))
    for host in _HOST.finditer(text):
        near = max(0, host.start() - 200)
        if (login := _BEFORE_HOST.search(text, near, host.start())) is not None:
            around = text[max(0, login.start() - 10) : login.start()] + host[0]
            is_login = host[1] or is_opaque(login[1]) or re.search("(?i)proxy|-x ", around)
            if is_login and not is_reference(login[1], text):
                yield _url_password(login, 1)


def _is_a_port(url: re.Match[str]) -> bool:
    """`://a:8080/b@c` is a host with a path, unless `c` is more like a host than `a` is."""
    user, password = url[1], url[2]
    if not user or not (_PORT.match(password) or ("." in user and re.match(r"\d+/", password))):
        return False
    host = _AFTER_A_LOGIN.match(url.string, url.end())
    if not host or re.search(r"\?.*=|/.*/", password):
        return True
    is_web = re.search(r"(?:http|ws)s?\Z", url.string[max(0, url.start() - 5) : url.start()])
    may_be_a_host = re.search(r"[.$]|^localhost$", user)
    return not (host[1] or (not may_be_a_host and (host[2] or not is_web)))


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


def on_input(text: str) -> Iterator[Credential]:
    """`echo PASSWORD | docker login --password-stdin`, and the same with `<<<`."""
    for found in (*_PRINTED.finditer(text), *_HERE_STRING.finditer(text)):
        value, (start, end) = value_at(text, found.end())
        if found.re is _PRINTED:
            login = _INTO_A_LOGIN.match(text, end)
        else:
            before = text[max(0, found.start() - 500) : found.start()]
            login = _LOGIN_BEFORE.match(_last_command(before))
        if not login:
            continue
        if text.endswith("\\n", start, end):
            value, end = value.removesuffix("\\n"), end - 2
        if login["pairs"]:
            value, start = value.partition(":")[2], text.find(":", start, end) + 1
        if may_be_credential(value) or (text.endswith("'", 0, start) and not is_reference(value)):
            yield credential("login password", value, (start, end))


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
