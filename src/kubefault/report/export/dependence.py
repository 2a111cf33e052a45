"""Refusing to export a check that would mean something else once the secrets are gone."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from kubefault.errors import InvalidInput
from kubefault.judge.history import Json
from kubefault.judge.probes import FileIs
from kubefault.judge.values import is_found
from kubefault.record.secrets.credentials import strings_of
from kubefault.record.secrets.spellings import is_opaque, to_base64
from kubefault.record.secrets.values import SHORTEST
from kubefault.report.export.scrub import Scrubber
from kubefault.schema import as_text

_CONDITIONS = ("eventually", "always", "never", "control", "wait")
_PATTERNS = ("journal", "logs", "event", "matches")
_COMPARISONS = ("is", "matches", "at_least", "at_most")
_NOT_LITERAL = re.compile(r"\\[A-Za-z]|\[[^\]]*\]|\{[\d,]*\}|(?<!\\)[.*+?^$|()]")
_MEASURES = re.compile(r"\b(?:sha\d+sum|md5sum|cksum|wc -[cm])\b")


def refuse_dependent_checks(entries: Sequence[Json], last_step: int, scrub: Scrubber) -> None:
    """`entries` are a trial's, unscrubbed. The message names the value's key, never the value."""
    for what, condition in _conditions(entries, last_step):
        for leaf in _leaves(condition):
            for why in _dependences(leaf, entries, scrub):
                raise InvalidInput(
                    scrub.text(f"{what} depends on a secret: {why}. ")
                    + "An export replaces that value, so its script would test something else. "
                    "Make the condition look at something that is not secret, and run it again"
                )


def _conditions(entries: Sequence[Json], last: int) -> Iterator[tuple[str, Json]]:
    for began in (entry for entry in entries if entry["kind"] == "step-began"):
        step = began["step"]
        if began["index"] <= last and "fault" not in step:
            wait = f"the wait of step {began['index'] + 1}"
            what = f"the check {step['check']}" if "check" in step else wait
            yield from ((what, step[k]) for k in _CONDITIONS if isinstance(step.get(k), dict))
    for entry in entries:
        if entry["kind"] == "known-bug" and entry.get("shows"):
            yield "the signature in `shows`", entry["shows"]


def _leaves(condition: Json) -> Iterator[Json]:
    parts = condition.get("all") or condition.get("any") or [condition.get("not")]
    if parts == [None]:
        yield condition
    else:
        yield from (leaf for part in parts for leaf in _leaves(part))


def _dependences(leaf: Json, entries: Sequence[Json], scrub: Scrubber) -> Iterator[str]:
    compares = any(key in leaf for key in _COMPARISONS)
    for text in strings_of(list(leaf.values())):
        if scrub.text(text) != text:
            yield f"it holds {_named(scrub.keys_in(text))}"
    is_of_a_secret = any(re.match("(?i)secrets?(/|$)", s) for s in strings_of(leaf.get("object")))
    if is_of_a_secret and compares and re.match(r"[{.]*data\b", leaf.get("field", "")):
        yield "it compares a Secret's data"
    for key in _keys_of_parts(leaf, scrub):
        yield f"it holds part of {_named([key])}"
    for key in _keys_read(leaf, entries, scrub):
        yield f"it reads {_named([key])} and tests it"
    for seen in _observed(leaf, entries):
        if (scrubbed := scrub.text(seen)) != seen and _answer(leaf, seen) != _answer(
            leaf, scrubbed
        ):
            yield f"what it saw matches differently without {_named(scrub.keys_in(seen))}"


def _named(keys: list[str]) -> str:
    return f"the value of `{keys[0]}`" if keys else "your home path"


def _keys_of_parts(leaf: Json, scrub: Scrubber) -> Iterator[str]:
    """A word that a long value happens to contain, such as `token`, is no part of it."""
    texts = [str(leaf[key]) for key in (*_PATTERNS, "is", "shell") if key in leaf]
    runs = [run.replace("\\", "").strip() for text in texts for run in _NOT_LITERAL.split(text)]
    words = [w for run in runs for by in (r"[^\W_]+", r"[^\s'\"=]+") for w in re.findall(by, run)]
    for part in dict.fromkeys([*runs, *words]):
        if len(part) < SHORTEST - 1 or scrub.vocabulary.has(part):
            continue
        is_made_up = is_opaque(part) or re.fullmatch(r"(?=.*\d)(?=.*[A-Z])\w+", part)
        for value, key in scrub.everywhere.items():
            is_much = len(part) >= max(SHORTEST, len(value) * 0.4)
            if part in value and (is_made_up or is_much):
                yield key


def _keys_read(leaf: Json, entries: Sequence[Json], scrub: Scrubber) -> Iterator[str]:
    """A script that names a key, and has its common value beside it or takes its measure."""
    if not (script := leaf.get("shell") or _as_a_script(leaf)):
        return
    expected = [str(as_text(leaf[key])) for key in _COMPARISONS if key in leaf]
    # A script often ends with `|| true`.
    said = "\n".join([re.sub(r"\|\| *(true|false)\b", "", script), *expected])
    variables = list(_variables([e["step"] for e in entries if e["kind"] == "step-began"]))

    def is_read(key: str) -> bool:
        names = [key, *(name for name, source in variables if source == key)]
        either = "|".join(map(re.escape, names))
        return bool(
            re.search(rf"(?:[/.$]|\$\{{|printenv +|grep\b.*\W)(?:{either})(?![\w/-])", script)
        )

    for key, value in sorted(scrub.in_place):
        spelt = f"{re.escape(value)}|{re.escape(to_base64(value))}"
        is_tested = re.search(rf"(?<![\w/.>&-])(?:{spelt})(?![\w/>-])", said)
        is_bounded = value.isdigit() and ("at_least" in leaf or "at_most" in leaf)
        is_printed = re.search(r"\blogs\b|/var/log/pods", script) and value in expected
        if is_printed or (is_read(key) and (is_tested or is_bounded)):
            yield key
    if _MEASURES.search(script):
        keys = {*scrub.everywhere.values(), *(key for key, _ in scrub.in_place)}
        yield from filter(is_read, sorted(keys))


def _as_a_script(leaf: Json) -> str:
    """A file in a Secret's volume is named after its key."""
    return "/".join(["", *strings_of(leaf["file"])]) if "file" in leaf else ""


def _variables(data: Any) -> Iterator[tuple[str, str]]:
    """The variables that are set from a Secret, each with its key there."""
    match data:
        case {"name": str(name), "valueFrom": {"secretKeyRef": {"key": str(key)}}}:
            yield name, key
        case dict() | list():
            for item in data.values() if isinstance(data, dict) else data:
                yield from _variables(item)


def _observed(leaf: Json, entries: Sequence[Json]) -> Iterator[str]:
    """The texts that the condition was tried on."""
    for entry in entries:
        if "journal" in leaf and entry["kind"] == "journal":
            yield entry["text"]
        elif "shell" in leaf and entry["kind"] == "shell" and entry["script"] == leaf["shell"]:
            yield entry["output"]
        elif "logs" in leaf and entry["kind"] == "log":
            yield entry["text"]
        elif "file" in leaf and entry["kind"] == "probed" and _is_of(leaf, entry):
            yield from (answer["output"] for answer in entry["answers"])
        elif "event" in leaf and entry["kind"] == "object" and entry["resource"] == "event":
            yield entry["object"].get("message", "")
        elif "field" in leaf and entry["kind"] == "object":
            yield from _values_at(entry["object"], re.findall(r"[A-Za-z]\w*", leaf["field"]))


def _is_of(leaf: Json, probed: Json) -> bool:
    return bool(probed["probe"] == FileIs.model_validate(leaf).identity)


def _values_at(data: Any, names: list[str]) -> Iterator[str]:
    """All that a field made of these names could select, whatever its filters say."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, list):
        yield from (text for item in data for text in _values_at(item, names))
    elif isinstance(data, dict):
        yield from (text for name in names for text in _values_at(data.get(name), names))


def _answer(leaf: Json, text: str) -> list[bool]:
    answers = [is_found(leaf[key], text) for key in _PATTERNS if key in leaf]
    is_bounded = "at_least" in leaf or "at_most" in leaf
    return [*answers, is_bounded and text.isdigit()]
