"""What conditions are made of: their base class, patterns, and comparisons with a value."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, Field, StrictBool, model_validator

from kubefault.judge.phrases import is_or_not
from kubefault.judge.readings import Truth
from kubefault.judge.values import Incomparable, equal, fits, number, quantity, spelling
from kubefault.schema import Model, Pattern, as_text, problem, refuse_as_impossible

_CLASSES = {
    "alnum": "0-9A-Za-z", "alpha": "A-Za-z", "blank": r" \t", "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9", "graph": "!-~", "lower": "a-z", "print": " -~", "punct": r"!-/:-@\[-`{-~",
    "space": r"\s", "upper": "A-Z", "xdigit": "0-9A-Fa-f",
}  # fmt: skip


class BaseCondition(Model):
    # It is looked at only while a check asks, so a history holds nothing of its earlier past.
    is_sampled_on_demand: ClassVar[bool] = False

    def leaves(self) -> Iterator["BaseCondition"]:
        yield self

    def in_words(self, *, is_denied: bool = False) -> str:
        """A sentence that is true when it is; or, if it is denied, when it is false."""
        raise NotImplementedError

    def __str__(self) -> str:
        return self.in_words()


def _bool_or_text(value: Any) -> Any:
    return value if isinstance(value, bool) else as_text(value)


def _bound(value: Any) -> float:
    if (amount := quantity(str(as_text(value)))) is None:
        raise problem(f"{value!r} is not a number, nor a quantity such as 500m or 64Mi")
    return float(amount)


def _as_meant(pattern: Any) -> Any:
    """Python would take grep's `[[:digit:]]`, or the end of a YAML block, for text to be found."""
    if not isinstance(pattern, str):
        return pattern
    return re.sub(
        r"\[:(\w+):\]", lambda f: _CLASSES.get(f[1], f[0]), pattern.rstrip("\n") or pattern
    )


Regex = Annotated[Pattern, BeforeValidator(_as_meant)]
Bound = Annotated[float, BeforeValidator(_bound, json_schema_input_type=float | str)]


class Compared(BaseCondition):
    needs_comparison: ClassVar[bool] = False

    is_: Annotated[StrictBool | str | None, BeforeValidator(_bool_or_text)] = Field(
        None, alias="is"
    )
    matches: Regex | None = None
    at_least: Bound | None = None
    at_most: Bound | None = None

    @property
    def has_comparison(self) -> bool:
        return any(c is not None for c in (self.is_, self.matches, self.at_least, self.at_most))

    @model_validator(mode="after")
    def _compares(self) -> Self:
        for name in self.model_fields_set & {"is_", "matches", "at_least", "at_most"}:
            if getattr(self, name) is None:
                key = name.rstrip("_")
                raise problem(f'`{key}` has no value; for no text, write ""', key)
        if self.needs_comparison and not self.has_comparison:
            raise problem("say how it compares: is, matches, at_least or at_most")
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            refuse_as_impossible("`at_least` is above `at_most`", "at_least")
        return self

    def comparison_in_words(self, *, is_denied: bool) -> str:
        """The rest of a sentence about the value."""
        bounds = {"at least": self.at_least, "at most": self.at_most}
        values = [as_text(self.is_) or "empty"] * (self.is_ is not None)
        values += [f"{word} {bound:.15g}" for word, bound in bounds.items() if bound is not None]
        parts = [f"{is_or_not(is_denied)} {' and '.join(values)}"] * bool(values)
        if self.matches is not None:
            parts.append(f"{'does not match' if is_denied else 'matches'} '{self.matches}'")
        return (" or " if is_denied else " and ").join(parts)

    def compare(self, value: Any, evidence: str) -> Truth:
        """Whether a JSON value passes every comparison."""
        try:
            return (
                (self.matches is None or fits(self.matches, spelling(value)))
                and (self.is_ is None or equal(value, as_text(self.is_)))
                and (self.at_least is None or number(value) >= self.at_least)
                and (self.at_most is None or number(value) <= self.at_most)
            ), evidence
        except Incomparable as why:
            return None, f"{evidence}, {why}"
