"""A JSON Schema of scenario files, for editors. It knows the keys and the choices."""

from collections.abc import Iterable
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from kubefault.faults import known_faults
from kubefault.judge.conditions import CONDITION_KINDS, BaseCondition
from kubefault.judge.selection import Selection
from kubefault.scenario.charts import HelmStep
from kubefault.scenario.expansion import Include, Repeat
from kubefault.scenario.loader import FORMAT, Variant
from kubefault.scenario.model import Reproduces, Scenario
from kubefault.scenario.requirements import Limits, Requirements, choices
from kubefault.scenario.steps import STEP_KINDS, BaseStep, FaultStep, FileOptions
from kubefault.schema import Model
from kubefault.setup.base import SetupStep

Schema = dict[str, Any]

_PLACEHOLDER = {"type": "string", "pattern": "<<.+>>"}


def json_schema() -> Schema:
    variant = _mapping(Variant, lab=_of(Requirements), reproduces=_of(list[Reproduces] | None))
    variants = {"additionalProperties": _any_of([variant, {"type": "null"}])}
    whole = _mapping(Scenario, kubefault={"enum": [FORMAT, str(FORMAT)]}, variants=variants)
    whole["properties"]["$schema"] = {"type": "string"}
    faults = [
        _mapping(
            FaultStep, **_properties(fault), fault={"const": name, "description": fault.__doc__}
        )
        for name, fault in known_faults().items()
    ]
    others = [_of(kind) for kind in STEP_KINDS.values() if kind is not FaultStep]
    others += [_of(HelmStep), _of(Include), _mapping(Repeat, steps=_of(list[BaseStep]))]
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A kubefault scenario",
        **whole,
        "required": ["kubefault", *whole["required"]],
        "definitions": {
            "step": _any_of([*others, *faults]),
            "condition": _any_of([*map(_of, CONDITION_KINDS.values()), _PLACEHOLDER]),
        },
    }


def _of(annotation: Any) -> Schema:
    """A plain value may be anything here, because the loader takes it in many spellings."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return _of(arguments[0])
    if origin in (Union, UnionType):
        return _any_of(map(_of, arguments))
    if origin is Literal:
        return _choice(arguments)
    if origin is list:
        return _one_or_more(_of(arguments[0]))
    if isinstance(annotation, type) and issubclass(annotation, SetupStep):
        return _of(annotation.model_fields["root"].annotation)
    if annotation is type(None):
        return {"type": "null"}
    return (
        _of_model(annotation)
        if isinstance(annotation, type) and issubclass(annotation, Model)
        else {}
    )


def _of_model(model: type[Model]) -> Schema:
    if model in (BaseStep, BaseCondition):
        return {"$ref": f"#/definitions/{'step' if model is BaseStep else 'condition'}"}
    if model is Selection:
        return _any_of([{"type": ["string", "number"]}, _mapping(model)])
    if model is FileOptions:
        return _mapping(model, **{"from": {}}) | {"required": ["to"]}
    return _mapping(model)


def _mapping(model: type[Model], /, **more: Schema) -> Schema:
    return {
        "type": "object",
        "properties": _properties(model) | more,
        "required": [f.alias or name for name, f in model.model_fields.items() if f.is_required()],
        "additionalProperties": False,
    }


def _properties(model: type[Model]) -> dict[str, Schema]:
    properties = {}
    for name, field in model.model_fields.items():
        if name == "round" and issubclass(model, BaseStep):
            continue
        is_setting = name in choices() and issubclass(model, Limits)
        schema = _one_or_more(_choice(choices()[name])) if is_setting else _of(field.annotation)
        described = {"description": field.description} if field.description else {}
        properties[field.alias or name] = schema | described
    return properties


def _choice(values: Iterable[str]) -> Schema:
    return _any_of([{"enum": list(values)}, _PLACEHOLDER])


def _one_or_more(item: Schema) -> Schema:
    return _any_of([{"type": "array", "items": item}, item])


def _any_of(schemas: Iterable[Schema]) -> Schema:
    options = list(schemas)
    return {"anyOf": options} if all(options) else {}
