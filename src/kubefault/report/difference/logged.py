"""The lines of journals and containers, without their headers and with their severity."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from kubefault.report.dated_logs import LogLine, dated_lines
from kubefault.report.difference.sightings import Severity, Sighting, template_of
from kubefault.report.stored import StoredTrial

_JOURNAL = re.compile(r"(?P<source>[^\s\[]+?)(?:\[\d+\])?: (?P<text>.*)")
_CONTAINER = re.compile(r"(?P<source>\S+)#\d+ std\w+: (?P<text>.*)")
_KLOG = re.compile(r"([IWEF])\d{4} [\d:.]+ +\d+ \S+:\d+\] (.*)")
_LOGFMT = re.compile(r'time="[^"]*" level=(\w+) (?:msg=)?(.*)')
_HEADLINE = re.compile(r'"(?:[^"\\]|\\.)*"')
_AUDIT = re.compile(r"^audit: type=\d+ audit\([\d.:]+\): ")
_LEVELS = {"W": Severity.WARNING} | dict.fromkeys("EFP", Severity.ERROR)
# For lines that have no level, or too low a one.
_TROUBLE = re.compile(
    r"(?i)(?<![\w-])(fail(s|ed|ure)?|err(or)?|fatal|panic|cannot|can't|unable|invalid|denied|refused"
    r"|killed|timed out|out of memory|segfault|exception|no such|no space)\b"
)
# What kubefault's own visits leave in a journal.
_VISITS = re.compile(r"sshd.*|systemd-logind|\(systemd\)")


def logged(trial: StoredTrial) -> Iterator[Sighting]:
    logs = dict(trial.logs())
    has_several_nodes = len({name.partition("/")[0] for name in logs}) > 1
    for name, text in logs.items():
        lines = dated_lines(name, text, trial.history) or []
        node, _, file = name.partition("/")
        for each in _of_file(name, lines, _JOURNAL if file == "journal.log" else _CONTAINER):
            yield replace(each, source=f"{each.source} on {node}") if has_several_nodes else each


def _of_file(name: str, lines: list[LogLine], header: re.Pattern[str]) -> Iterator[Sighting]:
    for line, source, text in _messages(lines, header):
        level, message = _level_and_message(text)
        if level is None:
            at_worst = Severity.ERROR if source == "kernel" else Severity.WARNING
            severity = at_worst if _TROUBLE.search(message) else Severity.ROUTINE
        else:
            otherwise = Severity.NOTABLE if _TROUBLE.search(message) else Severity.ROUTINE
            severity = _LEVELS.get(level[:1].upper(), otherwise)
        headline = (
            template_of(f"{source} {found[0]}") if (found := _HEADLINE.match(message)) else ""
        )
        message = re.sub(r'\\+(["n])', lambda found: found[1].replace("n", " "), message)
        template = template_of(f"{source} {message}")
        yield Sighting(line.at, name, source, message, severity, template, headline, line.is_dated)


def _messages(lines: list[LogLine], header: re.Pattern[str]) -> list[tuple[LogLine, str, str]]:
    """An indented line goes on from the last of its source, as in klog and in stack traces."""
    messages: list[tuple[LogLine, str, list[str]]] = []
    last: dict[str, list[str]] = {}
    for line in lines:
        if (found := header.fullmatch(line.text)) and not _VISITS.fullmatch(found["source"]):
            source, text = found["source"], found["text"]
            if text[:1].isspace() and source in last:
                last[source].append(text.strip())
            elif text.strip():
                last[source] = [text.strip()]
                messages.append((line, source, last[source]))
    return [(line, source, " ".join(parts)) for line, source, parts in messages]


def _level_and_message(text: str) -> tuple[str | None, str]:
    if found := _KLOG.fullmatch(text) or _LOGFMT.fullmatch(text):
        return found[1], found[2]
    if text.startswith("{"):
        with suppress(ValueError, RecursionError):
            fields = json.loads(text)
            if isinstance(level := fields.pop("level", None), str):
                said = json.dumps(fields.pop("msg", ""), ensure_ascii=False)
                rest = (f"{k}={v}" for k, v in fields.items() if k not in ("ts", "time", "caller"))
                return level, " ".join([said, *rest])
    return None, _AUDIT.sub("", text)
