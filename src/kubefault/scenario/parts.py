"""Every value in a step, with its place and its declared type, whatever kind of step it is."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args

from kubefault.faults import Fault
from kubefault.scenario.yaml_source import Location
from kubefault.schema import Model


@dataclass(frozen=True)
class Part:
    """`location` is as written in a file. `owner` is the model that has it as a field."""

    location: Location
    value: Any
    owner: Model
    annotations: tuple[Any, ...]

    def is_declared(self, alias: Any) -> bool:
        """As this `Annotated` type, such as `NodeName`, alone or in a union or a list."""
        return any(annotation is alias.__metadata__[-1] for annotation in self.annotations)


def parts_of(model: Model, location: Location = ()) -> Iterator[Part]:
    for name, field in type(model).model_fields.items():
        value = getattr(model, name)
        # A fault's parameters stand beside the step's own keys.
        at = location if isinstance(value, Fault) else (*location, field.alias or name)
        annotations = (*field.metadata, *_nested_in(field.annotation))
        for place, each in _elements(value, at):
            yield Part(place, each, model, annotations)
            if isinstance(each, Model):
                yield from parts_of(each, place)


def _elements(value: Any, location: Location) -> Iterator[tuple[Location, Any]]:
    if isinstance(value, list):
        yield from (((*location, index), each) for index, each in enumerate(value))
    elif value is not None:
        yield location, value


def _nested_in(annotation: Any) -> Iterator[Any]:
    for argument in get_args(annotation):
        yield argument
        yield from _nested_in(argument)
