"""The credentials that a text or a piece of JSON gives away by itself.

Each search starts from a literal, which keeps it quick on a long log.
"""

import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from kubefault.judge.masking import MASK
from kubefault.record.secrets.formats import in_directives, in_netrc, in_xml
from kubefault.record.secrets.logins import in_headers, in_options, in_urls, on_input
from kubefault.record.secrets.manifests import in_manifests
from kubefault.record.secrets.spellings import from_base64, is_opaque
from kubefault.record.secrets.values import (
    Credential,
    credential,
    is_binary,
    is_expansion,
    is_public,
    is_reference,
    is_secret_number,
    may_be_credential,
    names_a_credential,
)
from kubefault.record.secrets.words import BETWEEN_WORDS, IN_A_LIST, value_at
from kubefault.schema import as_text

_QUOTE = r"""(?:\\*["'])?"""
_REGEX = re.compile(r"\.[*+]|\\[wdSs]|\[\^|\[\w-\w|^[(\[{<*]|^\.\.\.")

LEFT_OUT = "<<word>>"

_HINTS = ("pass", "pw", "token", "secret", "cred", "key", "auth", "psk", "pat(?![a-z])")
_SIGN = re.compile(rf"({_QUOTE}[ \t]*(?::=|=>|:|=(?![=~])))[ \t]*|({IN_A_LIST})|{BETWEEN_WORDS}")
_DEFAULT = re.compile(r"""["]?\$\{\w+:?[-=](["']?)([^}\n]*)\1\}""")
_ENDS_AN_ENTRY = re.compile(r"""[ \t]*(?:[,;}"'#\\]|\r?$|[\w.-]+[=:])""", re.MULTILINE)
_SWITCH = re.compile("--(no|skip|enable|disable|use|ask|allow|insecure)-")
_HEADER = re.compile("(?i)(proxy-)?authorization")
_NAME = re.compile(r"[\w.-]*")
_VALUE_KEY = rf"{_QUOTE}[vV]alue{_QUOTE}:[ \t]*"
_NAME_KEY = rf"[nN]ame{_QUOTE}:[ \t]*{_QUOTE}"
_THEN_VALUE = re.compile(rf"{_QUOTE}(?:(,)\s*|(?:[ \t]*(?:#.*)?\r?\n)+[ \t]*){_VALUE_KEY}")
_VALUE_LINES = r"(?:[|>].*(?:\n(?![ \t]*- ).*)+|.*(?:\n[ \t]*#.*)*)"
_AFTER_VALUE = re.compile(
    rf"(?:- |(\{{)\s*){_VALUE_KEY}(?={_VALUE_LINES}(?:,|\n)\s*{_QUOTE}{_NAME_KEY}\Z)"
)

_LITERAL = re.compile(r"""--from-literal[= ](["']?)([\w.-]+)=""")
_SHAPES = {
    "JSON web token": re.compile(r"(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)"),
    "bearer token": re.compile(r"earer(?<=\b[Bb]earer) +(?![a-z]+\b(?![.-]\w))([\w.~+/=-]{8,})"),
    "GitHub token": re.compile(r"(g(?:h[pousr]_[A-Za-z0-9]{30,}|ithub_pat_\w{30,}))"),
    "GitLab token": re.compile(r"(glpat-[\w-]{20,})"),
    # An event's name looks the same, but in hexadecimal.
    "bootstrap token": re.compile(
        r"\.(?<=\b[a-z0-9]{6}\.)(?![0-9a-f]{16}|[a-z]{16})([a-z0-9]{16})\b"
    ),
}
_KEY_BEGINS = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----")
_KEY_ENDS = r"-----END [A-Z ]*-----"
_WHOLE_KEY = re.compile(rf"(?:[\w\s+/=]|\\+[nr])++{_KEY_ENDS}")
_KEY_LINE = re.compile(r"([\w+/]{16,}=*|[\w+/]+=+)[\"']?(?=\s*$|\\+n)|(?<=\A\n)([\w+/]+)", re.M)
_BLOB = re.compile(r"(?<![A-Za-z0-9+/])[A-Za-z0-9+/]{40,}={0,2}")


def in_text(text: str) -> Iterator[Credential]:
    logins = in_urls, in_options, in_headers, on_input
    formats = in_netrc, in_directives, in_xml
    for search in (in_manifests, _literals, _named, *logins, *formats, _by_shape, _private_keys):
        yield from (found for found in search(text) if found.value)
    for hidden in _hidden_texts(text):
        yield from _unplaced(hidden)


def in_data(data: Any) -> Iterator[Credential]:
    """Those that its structure marks. `strings_of` gives the texts in it."""
    if isinstance(data, dict):
        yield from (found for _, _, found in marked_in(data))
        for key, item in data.items():
            if is_command(key, item):
                yield from _unplaced(command_line(key, item))
            elif key == "values":
                yield from _grouped(item)
            elif isinstance(item, str):
                yield from _of_header(str(data.get("name") if key == "value" else key), item)
    if isinstance(data, dict | list):
        for item in data.values() if isinstance(data, dict) else data:
            yield from in_data(item)


def marked_in(mapping: dict[str, Any]) -> Iterator[tuple[dict[str, Any], str, Credential]]:
    """Each with the mapping that holds it, which is this or a Secret's data, and its key there."""
    if mapping.get("kind") == "Secret":
        for part in ("data", "stringData"):
            entries = mapping[part] if isinstance(mapping.get(part), dict) else {}
            for key, item in entries.items():
                text = as_text(item)
                if isinstance(text, str) and text != MASK and not is_public(key):
                    yield entries, key, credential(key, text, is_base64=part == "data")
    for key, item in mapping.items():
        is_variable = key == "value" and isinstance(mapping.get("name"), str)
        name = mapping["name"] if is_variable else _file_name(mapping, key) or key
        is_number = type(item) is int and is_secret_number(name, str(item))
        text = as_text(item) if is_variable or is_number else item
        is_named = isinstance(text, str) and names_a_credential(name) and _is_given(text)
        if is_named and (is_variable or not _refers_to_a_secret(name, text)):
            yield mapping, key, _guess(name, text, None)


def strings_of(data: Any) -> Iterator[str]:
    """Keys too. The words of a `kubectl` step come as one command."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, list):
        for item in data:
            yield from strings_of(item)
    elif isinstance(data, dict):
        for key, item in data.items():
            yield key
            # Stored runs note places in these texts, so no other list may be joined.
            is_step = key == "kubectl" and is_command(key, item)
            yield from [shlex.join(item)] if is_step else strings_of(item)


def is_command(key: str, item: Any) -> bool:
    is_words = isinstance(item, list) and all(isinstance(word, str) for word in item)
    return is_words and key in ("kubectl", "command", "args")


def command_line(key: str, words: list[str]) -> str:
    """A container's scripts and references are left out: in quotes they would pass for values."""

    def is_kept(before: str, word: str) -> bool:
        is_value = names_a_credential(before) or re.fullmatch("-[uUp]|--user", before)
        return not is_reference(word) and bool(is_value or not re.search(r"\s", word))

    pairs = zip(["", *words], words, strict=False)
    return shlex.join(w if key == "kubectl" or is_kept(b, w) else LEFT_OUT for b, w in pairs)


def inside(outer: Credential) -> Iterator[Credential]:
    """Such as the password in a connection string, which a log may show alone."""
    if not is_binary(outer.value):
        found = in_text(outer.value)
        yield from (replace(inner, span=None) for inner in found if inner.value != outer.value)


def _file_name(mapping: dict[str, Any], key: str) -> str:
    """Of a `file` step that writes one word, as to /etc/app/password."""
    path, content = mapping.get("to"), mapping[key]
    if key == "content" and isinstance(path, str) and len(str(content).split()) == 1:
        return "" if path == "/etc/passwd" else path.rpartition("/")[2].removesuffix(".txt")
    return ""


def _grouped(values: Any, group: str = "") -> Iterator[Credential]:
    """A chart's values can be secret by the key above: `secrets: {a: x}`, `token: {value: x}`."""
    if isinstance(values, list):
        yield from (found for item in values for found in _grouped(item))
    for key, item in values.items() if isinstance(values, dict) else ():
        if not isinstance(item, str):
            yield from _grouped(item, key)
        elif may_be_credential(item) and (
            names_a_credential(group) if key == "value" else _is_of_secrets(group, key)
        ):
            yield credential(f"{group}.{key}", item, is_guess=True)


def _is_of_secrets(group: str, key: str) -> bool:
    is_about_them = re.search("(?i)(name|namespace|path|type|key|ref|provider)$|^existing", key)
    return bool(
        re.fullmatch("(?i)secrets|passwords|tokens|secret_?env", group) and not is_about_them
    )


def _unplaced(text: str) -> Iterator[Credential]:
    return (replace(found, span=None) for found in in_text(text))


def _of_header(name: str, value: str) -> Iterator[Credential]:
    if value and _HEADER.fullmatch(name):
        yield from _unplaced(f"Authorization: {value}")


def _is_given(value: str, text: str = "") -> bool:
    """Of an entry of `env` or of a mapping, where a `$` is seldom the shell's."""
    return may_be_credential(value) or (is_expansion(value) and not is_reference(value, text))


def _hidden_texts(text: str) -> Iterator[str]:
    for blob in dict.fromkeys(_BLOB.findall(text)):
        decoded = from_base64(blob)
        if decoded and not is_binary(decoded):
            yield decoded
    # A manifest in `printf`, or in a string within a string.
    for found in re.finditer(r'ata(?:\\+":|:\\+n)', text):
        start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.end())
        line = text[start : end if end >= 0 else None]
        if found.start() == start + line.find(found[0]) and re.search("Secret|stringData", line):
            yield re.sub(r'\\([n"\\])', lambda escape: escape[1].replace("n", "\n"), line)


def _quote_before(text: str, at: int) -> str:
    """The quote that opens a word such as 'NAME=two words'."""
    before = text[max(0, at - 2) : at]
    return before[-1] if re.fullmatch(r"""[\s\[,=]?["']""", before) else ""


def _is_literal(text: str, value: str, span: tuple[int, int]) -> bool:
    return not is_expansion(value) or (text.endswith("'", 0, span[0]) and "<<" not in value)


def _literals(text: str) -> Iterator[Credential]:
    for found in _LITERAL.finditer(text):
        kinds = re.findall(
            r"\b(secret|configmap|cm) ", text[max(0, found.start() - 5000) : found.start()]
        )
        quote = found[1] or _quote_before(text, found.start())
        value, span = value_at(text, found.end(), quote)
        is_literal = quote == "'" or _is_literal(text, value, span)
        if kinds[-1:] in ([], ["secret"]) and is_literal and not is_public(found[2]):
            yield credential(found[2], value, span)


def _named(text: str) -> Iterator[Credential]:
    lowered = text.lower() if text.isascii() else re.sub("[A-Z]+", lambda f: f[0].lower(), text)
    places = {found.start() for hint in _HINTS for found in re.finditer(hint, lowered)}
    for place in sorted(places):
        head = _NAME.match(text[max(0, place - 60) : place][::-1])
        tail = _NAME.match(text, place, place + 60)
        assert head and tail
        start, end = place - head.end(), tail.end()
        if names_a_credential(name := text[start:end]):
            value, span = _of_variable(text, start, end)
            if _is_given(value, text):
                yield _guess(name, value, span)
            yield from _assigned(text, name, start, end)
        elif _HEADER.fullmatch(name):
            yield from _of_header(name, _of_variable(text, start, end)[0])


def _of_variable(text: str, start: int, end: int) -> tuple[str, tuple[int, int]]:
    """The value of an entry of `env`, in YAML, JSON, or as the kubelet logs a container."""
    near = max(0, start - 300)
    is_a_name = re.compile(rf"{_NAME_KEY}\Z").search(text, max(0, start - 20), start)
    found = is_a_name and (_THEN_VALUE.match(text, end) or _AFTER_VALUE.search(text, near, start))
    if not found:
        return "", (end, end)
    value, span = value_at(text, found.end())
    rest = r".*?(?=,ValueFrom:)|[^,}\n]*[^,}\s]" if found[1] else r".*?(?= #|\s*$)"
    plain = re.compile(rest, re.MULTILINE).match(text, found.end())
    if span[0] == found.end() and plain:
        value, span = plain[0], plain.span()
    return "" if re.fullmatch("[|>][+-]?", value) else value, span


def _assigned(text: str, name: str, start: int, end: int) -> Iterator[Credential]:
    """`NAME=value`, `--name value` or `name: value`. The last is also how a message goes on."""
    found, is_flag = _SIGN.match(text, end), name.startswith("--")
    is_expanded = text.endswith("${", 0, start)
    if not found or not (found[1] or (is_flag and not _SWITCH.match(name))):
        return
    if default := _DEFAULT.match(text, start - 2 if is_expanded else found.end()):
        if may_be_credential(default[2]) and not _refers_to_a_secret(name, default[2]):
            yield _guess(name, default[2], default.span(2))
        return
    sign = re.sub(r"[ \t]", "", found[1] or "")
    quote = _quote_before(text, start) if sign == "=" else ""
    value, span = value_at(text, found.end(), quote)
    if not value or value[0] == "-" or _REGEX.search(value) or _refers_to_a_secret(name, value):
        return
    # `in_options` keeps the user of `--creds user:password`.
    if is_expanded or (is_flag and name.endswith("creds") and ":" in value):
        return
    is_quoted = "$" in value and not found[2] and _is_literal(text, value, span)
    if not (may_be_credential(value) or is_quoted):
        return
    is_sent = re.search(r"""(?:[?&]|(?:-H|--header) ["'])\Z""", text[max(0, start - 10) : start])
    is_setting = (
        is_flag or sign[:-1] or (sign == "=" and (name.isupper() or "pass" in name.lower()))
    )
    is_alone = re.fullmatch(r"[ \t-]*", text[max(0, start - 80) : start].rpartition("\n")[2])
    is_entry = is_alone and re.compile(r"""["']?[ \t]*(?:\r?\n|\Z)""").match(text, span[1])
    looks_made_up = " " not in value and (is_opaque(value) or re.search(r"\w[!@#%^*]+\w", value))
    # In a message, a count can follow: "failed to fetch token: 401 Unauthorized".
    is_number = is_secret_number(name, value) and _ENDS_AN_ENTRY.match(text, span[1])
    if is_setting or is_entry or is_number or looks_made_up or (is_sent and name != "auth"):
        yield _guess(name, value, span)


def _refers_to_a_secret(name: str, value: str) -> bool:
    """As `imagePullSecret: registry` and the kubelet's `secret="default/db"` do."""
    is_a_name = re.fullmatch(r"[a-z0-9.-]+(/[a-z0-9.-]+)?", value)
    is_reference = re.fullmatch(r"-*secret|(?!client|app|api)\w+Secret", name)
    return bool(is_reference and is_a_name and not re.search("[a-z0-9]{16}", value))


def _guess(name: str, value: str, span: tuple[int, int] | None) -> Credential:
    decoded = from_base64(value) if name.endswith(("key-data", "auth")) else None
    is_base64 = decoded is not None and not is_binary(decoded)
    return credential(name.lstrip("-"), value, span, is_base64=is_base64, is_guess=True)


def _by_shape(text: str) -> Iterator[Credential]:
    for what, shape in _SHAPES.items():
        yield from (credential(what, found[1], found.span(1)) for found in shape.finditer(text))


def _private_keys(text: str) -> Iterator[Credential]:
    for begins in _KEY_BEGINS.finditer(text):
        if whole := _WHOLE_KEY.match(text, begins.end()):
            key = re.sub(r"(?:\\+[nr]|[\r\n])+[ \t]*", "\n", text[begins.start() : whole.end()])
            yield credential("private key", key, (begins.start(), whole.end()))
            continue
        # It was cut short, or a log has put a stamp before each line.
        body = re.split(_KEY_ENDS, text[begins.end() : begins.end() + 20_000])[0]
        for line in _KEY_LINE.finditer(body):
            group = 1 if line[1] else 2
            if is_opaque(line[group]) or line[group].endswith("="):
                start, end = line.span(group)
                span = begins.end() + start, begins.end() + end
                yield credential("private key", line[group], span)
