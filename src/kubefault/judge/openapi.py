"""Telling a field that is absent just now from one that no object of its kind can ever have."""

from kubefault.errors import unknown_word
from kubefault.judge.history import Json
from kubefault.judge.jsonpath import Each, Path, parse


def why_not_a_field(document: Json, kind: str, field: str) -> str:
    """Nothing, if the OpenAPI document allows the field on that kind."""
    schemas = document["components"]["schemas"]
    for schema in schemas.values():
        if any(
            named["kind"] == kind for named in schema.get("x-kubernetes-group-version-kind", [])
        ):
            return _walk(schemas, schema, parse(field))
    return f"the API has no schema for {kind}"


def _walk(schemas: Json, schema: Json, path: Path) -> str:
    while reference := schema.get("allOf", [schema])[0].get("$ref"):
        schema = schemas[reference.rsplit("/", 1)[-1]]
    if not path or schema.get("x-kubernetes-preserve-unknown-fields"):
        return ""
    segment, rest = path[0], path[1:]
    element = schema.get("items") or schema.get("additionalProperties")
    if isinstance(segment, str):
        if "items" in schema:
            return f"a list has no field {segment!r}; put [0] or [*] before it"
        properties = schema.get("properties", {})
        if child := properties.get(segment) or element:
            return _walk(schemas, child, rest)
        return unknown_word("field", segment, properties)
    if isinstance(segment, Each) and element:
        return _walk(schemas, element, segment.subject) or _walk(schemas, element, rest)
    if isinstance(segment, Each) and "properties" in schema:
        return ""  # the fields of an object have no one schema to follow
    return (
        _walk(schemas, schema["items"], rest) if "items" in schema else "that field is not a list"
    )
