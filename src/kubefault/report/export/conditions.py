"""The shell form of each condition. `shell/conditions.sh` has the functions that it calls."""

from kubefault.errors import InvalidInput
from kubefault.judge.conditions import (
    AllOf,
    AnyOf,
    BaseCondition,
    Compared,
    Copies,
    Event,
    Gone,
    Journal,
    Leftovers,
    Not,
    ObjectIs,
    SameContainers,
    Shell,
)
from kubefault.judge.selection import Selection
from kubefault.node.layout import Layout
from kubefault.report.export.bash import command, identifier
from kubefault.schema import as_text

_COUNTED_KINDS = (None, "process", "shim", "cgroup", "directory", "mount")


def objects(selection: Selection) -> str:
    """As kubectl's arguments. Always a list, so that no object is no error."""
    selector = selection.selector and selection.selector.replace(" ", "")
    chosen = f"-l {selector}" if selector else f"--field-selector metadata.name={selection.name}"
    return f"{selection.kind} -n {selection.namespace} {chosen}"


class ConditionWriter:
    """Each condition becomes a function, and each part of a combination a function of its own.

    Their names start with `is_`, as none in the library does.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self.functions: dict[str, str] = {}

    def define(
        self, title: str, condition: BaseCondition, since: str, negated: bool = False
    ) -> str:
        name = identifier(f"is {title}", self.functions)
        self.functions[name] = ""  # taken, and ahead of its parts
        self.functions[name] = self._body(name, condition, since, negated)
        return name

    def _body(self, name: str, condition: BaseCondition, since: str, negated: bool) -> str:
        match condition:
            case AllOf(parts=parts) | AnyOf(parts=parts):
                names = [
                    self.define(f"{name.removeprefix('is_')} {letter}", part, since, negated)
                    for letter, part in enumerate(parts, 1)
                ]
                return command("every" if isinstance(condition, AllOf) else "some", *names)
            case Not():
                return f"not {self._body(name, condition.not_, since, not negated)}"
        return command(*self._leaf(condition, since, negated))

    def _leaf(self, leaf: BaseCondition, since: str, negated: bool) -> list[object]:
        match leaf:
            case ObjectIs():
                count = leaf.object.count if leaf.count is None else leaf.count
                # "Never an object like this" is broken by one, and "always" needs them all.
                how_many = ("any" if negated else "all") if count is None else count
                field = "." + (leaf.field or "metadata.name").strip("{}").removeprefix(".")
                return ["field_is", objects(leaf.object), field, how_many, *_comparisons(leaf)]
            case Gone():
                return ["has_gone", objects(leaf.gone)]
            case Shell():
                return ["script_says", leaf.shell, *_comparisons(leaf)]
            case Journal():
                unit = leaf.unit if leaf.unit == "kernel" else self._layout.unit(leaf.unit)
                return ["logged", since, unit, leaf.at_least, leaf.journal]
            case Event():
                about = objects(leaf.object) if leaf.object else ""
                return ["had_event", since, about, leaf.at_least, leaf.event]
            case SameContainers():
                return ["has_same_containers", objects(leaf.same_containers)]
            case Copies():
                return ["has_copies", objects(leaf.copies), *_comparisons(leaf)]
            case Leftovers() if leaf.kind in _COUNTED_KINDS:
                return ["has_no_leftovers", leaf.kind or "", objects(leaf.pod) if leaf.pod else ""]
        raise InvalidInput(f"the condition {leaf.plain()} has no shell form")


def _comparisons(condition: Compared) -> list[object]:
    equality = "is_any_case" if isinstance(condition.is_, bool) else "is"
    given = {
        equality: as_text(condition.is_),
        "matches": condition.matches,
        "at_least": condition.at_least,
        "at_most": condition.at_most,
    }
    return [part for pair in given.items() if pair[1] is not None for part in pair]
