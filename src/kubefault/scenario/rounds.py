"""`repeat`: a group of steps is written once, and runs as plain steps that know their round."""

from typing import Any, Literal

from kubefault.schema import Model

ROUND = "<<round>>"

Until = Literal["violated"]


class Round(Model):
    """Groups and rounds count from 1."""

    group: int
    number: int
    of: int
    until: Until | None = None

    def __str__(self) -> str:
        return f"round {self.number} of {self.of}"


def in_round(step: dict[str, Any], round_: Round) -> dict[str, Any]:
    return {**_numbered(step, str(round_.number)), "round": round_.plain()}


def _numbered(value: Any, number: str) -> Any:
    if isinstance(value, dict):
        return {key: _numbered(item, number) for key, item in value.items()}
    if isinstance(value, list):
        return [_numbered(item, number) for item in value]
    return value.replace(ROUND, number) if isinstance(value, str) and ROUND in value else value


def as_written_once(first: Any, second: Any) -> Any:
    """A guess at what gives this in round 1 and that in round 2."""
    match first, second:
        case dict(), dict():
            # A key that round 1 lacks had its default there, as `node: node1` has.
            only_later = {
                k: str(v).replace("2", ROUND) for k, v in second.items() if k not in first
            }
            return {k: as_written_once(v, second.get(k)) for k, v in first.items()} | only_later
        case list(), list() if len(first) == len(second):
            return list(map(as_written_once, first, second))
        case str(), str() if len(first) == len(second):
            pairs = zip(first, second, strict=True)
            return "".join(ROUND if pair == ("1", "2") else pair[0] for pair in pairs)
    return ROUND if (first, second) == (1, 2) else first
