"""Whether one object's field compares as a condition says, element by element."""

from typing import Any

from kubefault.judge.conditions import ObjectIs
from kubefault.judge.following import name_of
from kubefault.judge.history import FieldType, Json
from kubefault.judge.jsonpath import Missing, parse, places
from kubefault.judge.readings import Truth
from kubefault.judge.values import spelling

# What the API leaves out instead of sending.
_ZEROS: dict[FieldType, Any] = {"number": 0, "boolean": False, "text": ""}


class FieldReader:
    def __init__(self, condition: ObjectIs, *, one_is_enough: bool) -> None:
        self._condition, self._one_is_enough = condition, one_is_enough
        self.type: FieldType | None = None
        self.lacks_type = False

    def truth(self, item: Json) -> Truth:
        if (field := self._condition.field) is None:
            return True, f"{name_of(item)} exists"
        found = places(parse(field), item)
        each = [self._of_element(value, name_of(item), field) for value in found]
        for decisive in (self._one_is_enough, None, not self._one_is_enough):
            for number, (truth, evidence) in enumerate(each, 1):
                if truth is decisive:
                    return truth, evidence + f" (element {number} of {len(each)})" * (len(each) > 1)
        raise AssertionError("a path leads to at least one place")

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
