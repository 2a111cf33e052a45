"""Kubernetes objects as users give them: whole, in lists and files, or as parts of a pod."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, TypeAdapter, ValidationError

from kubefault.scenario.yaml_source import YamlSource
from kubefault.schema import FreeForm, as_data, first_problem, problem

# The API refuses an object until these exist, wherever a user's files have them.
_FIRST_KINDS = ("Namespace", "CustomResourceDefinition", "ServiceAccount")


def _objects(data: Any, *where: str | int, implied: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """As for kubectl, whatever has `items` is a list, and those of a PodList are Pods."""
    if isinstance(data, list | tuple):
        for index, item in enumerate(data):
            yield from _objects(item, *where, index, implied=implied)
        return
    if isinstance(data, dict) and not (data.get("kind") or data.get("apiVersion")):
        data = data | implied
    match data:
        case {"kind": str(kind), "items": list() | tuple() | None as items}:
            own = {"apiVersion": data.get("apiVersion"), "kind": kind.removesuffix("List")}
            yield from _objects(items or [], *where, "items", implied=own)
        case {"apiVersion": str(version), "kind": str(kind), "metadata": {"name": str(name)}} if (
            version and kind and name
        ):
            yield data
        case {"metadata": {"name": int() | float()}}:
            raise problem("a name must be text; quote this value", *where, "metadata", "name")
        case _:
            raise problem("a manifest needs apiVersion, kind and metadata.name", *where)


def _flattened(data: Any) -> list[dict[str, Any]]:
    return sorted(_objects(as_data(data), implied={}), key=_turn)


def _turn(item: dict[str, Any]) -> int:
    return _FIRST_KINDS.index(item["kind"]) if item["kind"] in _FIRST_KINDS else len(_FIRST_KINDS)


def _has_whole_entries(part: dict[str, Any]) -> dict[str, Any]:
    for key in ("containers", "volumes", "volumeMounts"):
        entries = part.get(key) or []
        if not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
            raise problem(f"`{key}` should be a list of mappings, each with a name", key)
    return part


Manifests = Annotated[list[dict[str, Any]], BeforeValidator(_flattened)]
PodPart = Annotated[FreeForm, AfterValidator(_has_whole_entries)]

_MANIFESTS: TypeAdapter[Manifests] = TypeAdapter(Manifests)


def objects_in(text: str, name: str) -> Manifests:
    # kubectl ends every line, which shows in a block of text at the end of a file.
    source = YamlSource(text.removesuffix("\n") + "\n", name, is_manifest=lambda _: True)
    try:
        return _MANIFESTS.validate_python(source.documents)
    except ValidationError as error:
        (document, *location), message = first_problem(error)
        raise source.error(tuple(location), message, int(document)) from None
