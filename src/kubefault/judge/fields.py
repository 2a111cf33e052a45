"""Whether one object's field compares as a condition says, element by element."""

from functools import cache
from typing import Any

from kubefault.judge.conditions import ObjectIs
from kubefault.judge.following import name_of
from kubefault.judge.history import FieldType, Json
from kubefault.judge.jsonpath import Missing, parse, places
from kubefault.judge.manners import Manner, Manners, State, plain_words
from kubefault.judge.readings import Account, Truth
from kubefault.judge.values import spelling

# What the API leaves out instead of sending.
_ZEROS: dict[FieldType, Any] = {"number": 0, "boolean": False, "text": ""}


class FieldReader:
    def __init__(self, condition: ObjectIs, *, one_is_enough: bool) -> None:
        self._condition, self._one_is_enough = condition, one_is_enough
        self.type: FieldType | None = None
        self.lacks_type = False
        self._manners = cache(self._new_manners)  # thousands of updates share a few

    def account(self, item: Json) -> Account:
        if (field := self._condition.field) is None:
            return True, f"{name_of(item)} exists", self._manners("there")
        found = places(parse(field), item)
        each = [self._of_element(value, name_of(item), field) for value in found]
        for decisive in (self._one_is_enough, None, not self._one_is_enough):
            for index, (truth, evidence) in enumerate(each):
                if truth is decisive:
                    place = f" (element {index + 1} of {len(each)})" * (len(each) > 1)
                    return truth, evidence + place, self._manners_of(found[index])
        raise AssertionError("a path leads to at least one place")

    def _manners_of(self, value: Any) -> Manners:
        if not isinstance(value, Missing):
            return self._manners("value", plain_words(value))
        if value is not Missing.ABSENT and self.type in ("number", "boolean"):
            return self._manners("value", plain_words(_ZEROS[self.type]))
        return self._manners("no value")

    def _new_manners(self, state: State, value: str = "") -> Manners:
        condition = self._condition
        return (Manner("object", state, condition.object.kind, condition.field or "", value),)

    def _of_element(self, value: Any, name: str, field: str) -> Truth:
        condition = self._condition
        if not isinstance(value, Missing):
            return condition.compare(value, f"{name} has {field} = {spelling(value)}")
        absent = f"{name} has no {field}"
        if value is Missing.ABSENT or not condition.has_comparison:
            return False, absent
        if self.type in ("number", "boolean"):
            zero = _ZEROS[self.type]
            return condition.compare(zero, f"{name} has {field} = {spelling(zero)}, by omission")
        passing = [kind for kind, zero in _ZEROS.items() if condition.compare(zero, "")[0]]
        if self.type is None and passing:
            self.lacks_type = True
            return None, f"{absent}, and no schema says whether that means zero"
        return self.type in passing, absent
