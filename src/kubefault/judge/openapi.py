"""A field's type by the API's schema, or the reason why no object of its kind can ever have it."""

from kubefault.errors import unknown_word
from kubefault.judge.history import FieldType, Json
from kubefault.judge.jsonpath import Each, Path, parse

_TYPES: dict[str, FieldType] = {
    "integer": "number",
    "number": "number",
    "boolean": "boolean",
    "string": "text",
}


class NoSuchField(Exception):
    pass


def type_of_field(document: Json, kind: str, field: str) -> FieldType | None:
    """None where the OpenAPI document allows anything."""
    schemas = document["components"]["schemas"]
    for schema in schemas.values():
        if any(
            named["kind"] == kind for named in schema.get("x-kubernetes-group-version-kind", [])
        ):
            return _walk(schemas, schema, parse(field))
    raise NoSuchField(f"the API has no schema for {kind}")


def _walk(schemas: Json, schema: Json, path: Path) -> FieldType | None:
    while reference := schema.get("allOf", [schema])[0].get("$ref"):
        schema = schemas[reference.rsplit("/", 1)[-1]]
    if not path:
        return _TYPES.get(schema.get("type", ""), "other")
    segment, rest = path[0], path[1:]
    properties = schema.get("properties", {})
    if segment in properties:
        return _walk(schemas, properties[segment], rest)
    if schema.get("x-kubernetes-preserve-unknown-fields"):
        return None
    element = schema.get("items") or schema.get("additionalProperties")
    if isinstance(segment, str):
        if "items" in schema:
            raise NoSuchField(f"a list has no field {segment!r}; put [0] or [*] before it")
        if not element:
            raise NoSuchField(unknown_word("field", segment, properties))
        # An entry of a map is never left out for being zero.
        return _walk(schemas, element, rest) if rest else "other"
    if isinstance(segment, Each) and element:
        _walk(schemas, element, segment.subject)
        return _walk(schemas, element, rest)
    if isinstance(segment, Each) and properties:
        return None  # the fields of an object have no one schema to follow
    if "items" not in schema:
        raise NoSuchField("that field is not a list")
    return _walk(schemas, schema["items"], rest)
