"""The passwords of formats that have no `NAME=value`: netrc, XML, Redis's configuration, SQL."""

import html
import re
from collections.abc import Iterator

from kubefault.record.secrets.values import (
    Credential,
    credential,
    may_be_credential,
    names_a_credential,
)
from kubefault.record.secrets.words import BETWEEN_WORDS, value_at

# In `printf`, a line ends with an escape.
_GAP = r"(?:\s|\\+[nrt])+"
_NETRC_PASSWORD = re.compile(rf"password{_GAP}")
_NETRC_WORD = r"[^\s\\]+"
_NETRC_ENTRY = re.compile(
    rf"(?:machine{_GAP}({_NETRC_WORD})|default)((?:{_GAP}(?:login|account|port){_GAP}"
    rf"{_NETRC_WORD})*){_GAP}\Z"
)
_THEN_LOGIN = re.compile(rf"""["']?{_GAP}login\s""")
_UNQUOTED = re.compile(r"""[^\s"'\\]+""")

_DIRECTIVE = re.compile(rf"(requirepass|masterauth)(?:{BETWEEN_WORDS}|\t+)")
_OPENS_A_DIRECTIVE = re.compile(r"""(?:^[ \t#]*|["']|\\n|echo |(?i:set)\W+)\Z""", re.MULTILINE)
_ENDS_A_DIRECTIVE = re.compile(r"""\\*["']|\\+n|[ \t]*(?:[>|;&\]#]|\r?$)""", re.MULTILINE)
_SQL = re.compile(
    r"(?:IDENTIFIED(?: WITH \w+)? BY|identified by|PASSWORD|with (?:encrypted )?password) +(?=')"
)

_CONTENT = r"\s*(?:<!\[CDATA\[(?P<raw>.*?)\]\]>|(?P<value>[^<>\s](?:[^<>]*[^<>\s])?))\s*</"
_NAMED = r"""(?:name|key)=\\*["'](?P<name>[\w.:-]+)\\*["']"""
_VALUED = r"""value=(?P<quote>\\*["'])(?P<value>[^<\n]*?)(?P=quote)"""
_XML = [
    re.compile(pattern)
    for pattern in (
        rf"<(?<!<<)(?P<name>[\w.:-]+)(?:\s[^<>]*)?>{_CONTENT}(?P=name)>",
        rf"<name>(?P<name>[\w.:-]+)</name>\s*<value>{_CONTENT}",
        rf"<[\w:-]+\s+{_NAMED}\s*>(?:\s*<value>)?{_CONTENT}",
        rf"<[\w:-]+\s+{_NAMED}\s+{_VALUED}",
        rf"<[\w:-]+\s+{_VALUED}\s+{_NAMED}",
    )
]


def in_netrc(text: str) -> Iterator[Credential]:
    for found in _NETRC_PASSWORD.finditer(text):
        if entry := _NETRC_ENTRY.search(text, max(0, found.start() - 300), found.start()):
            value, span = _word_at(text, found.end())
            # Prose has these words too: "the default password is".
            is_entry = entry[2] or "." in (entry[1] or "") or _THEN_LOGIN.match(text, span[1])
            if is_entry and may_be_credential(value):
                yield credential("netrc password", value, span)


def in_directives(text: str) -> Iterator[Credential]:
    for found in _DIRECTIVE.finditer(text):
        value, span = _word_at(text, found.end())
        opens = _OPENS_A_DIRECTIVE.search(text, max(0, found.start() - 80), found.start())
        if opens and _ENDS_A_DIRECTIVE.match(text, span[1]) and may_be_credential(value):
            yield credential(found[1], value, span)
    for found in _SQL.finditer(text):
        value, span = value_at(text, found.end())
        is_sql = re.search(r"(?i)\b(?:user|role|grant) ", text[max(0, span[0] - 200) : span[0]])
        if is_sql and may_be_credential(value):
            yield credential("SQL password", value, span)


def in_xml(text: str) -> Iterator[Credential]:
    for found in (found for pattern in _XML for found in pattern.finditer(text)):
        group = "raw" if found["value"] is None else "value"
        value = found[group] if group == "raw" else html.unescape(found[group])
        name = found["name"].rpartition(":")[2]
        if names_a_credential(name) and may_be_credential(value):
            yield credential(name, value, found.span(group), is_guess=True)


def _word_at(text: str, at: int) -> tuple[str, tuple[int, int]]:
    """Only white space ends it here, where `;` and `&` mean nothing."""
    if found := _UNQUOTED.match(text, at):
        word = found[0].rstrip(";]")
        return word, (at, at + len(word))
    return value_at(text, at)
