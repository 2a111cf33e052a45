"""From a scenario file to one `Scenario` for each of its variants."""

import re
import shlex
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from kubefault.errors import InvalidInput, unknown_word
from kubefault.scenario.manifests import read_manifests
from kubefault.scenario.model import MOST_PARTS, Scenario
from kubefault.scenario.users_files import BadSetup, anchored
from kubefault.scenario.yaml_source import Location, YamlSource, read_text
from kubefault.schema import Model, OneOrMore, Word, as_text, first_problem, meaning_of, merged

FORMAT = 1

PLACEHOLDER = re.compile(r"<<([A-Za-z_][\w-]*)>>")
_SCRIPT_KEYS = ("shell", "run", "landed", "undo", "kubectl")
_CAPITALISED_BOOLEANS = ("True", "TRUE", "False", "FALSE")


class Variant(Model):
    with_: dict[str, Any] = Field({}, alias="with")
    marks: Annotated[list[Any], OneOrMore] = Field([])
    lab: dict[str, Any] = Field({})
    reproduces: Any = None


def load(path: Path) -> dict[str | None, Scenario]:
    """By variant name. A file without variants has the one key None."""
    source = YamlSource(read_text(path), str(path), _is_manifest)
    if len(source.documents) != 1 or not isinstance(source.documents[0], dict):
        raise source.error((), "a scenario file is one YAML mapping")
    shared = dict(source.documents[0])
    shared.pop("$schema", None)  # for editors, as JSON has no comments
    if "kubefault" not in shared:
        raise source.error((), f"a scenario file starts with `kubefault: {FORMAT}`")
    if as_text(version := shared.pop("kubefault")) != str(FORMAT):
        raise source.error(("kubefault",), f"format {version!r} is unknown; this reads {FORMAT}")
    variants = shared.pop("variants", None) or {None: None}
    if not isinstance(variants, dict) or len(variants) > MOST_PARTS:
        raise source.error(("variants",), f"variants is a mapping of at most {MOST_PARTS} names")
    return {
        as_text(name): _Reader(source, path.parent, name, variant or {}).scenario(shared)
        for name, variant in variants.items()
    }


def _is_manifest(location: Location) -> bool:
    return location[:1] == ("steps",) and location[2:3] == ("apply",)


def _comparand(value: Any) -> Any:
    """For `is`, True is a boolean as true is, while yes and no are what a command prints."""
    return meaning_of(value) if as_text(value) in _CAPITALISED_BOOLEANS else value


class _Reader:
    def __init__(self, source: YamlSource, folder: Path, name: str | None, variant: Any) -> None:
        self._source, self._folder, self._name = source, folder, name
        self._shared_marks = 0
        try:
            self._variant = Variant.model_validate(variant)
        except ValidationError as error:
            location, message = first_problem(error)
            raise source.error(("variants", name or "", *location), message) from None

    def scenario(self, shared: dict[str, Any]) -> Scenario:
        variant, data = self._variant, dict(shared)
        lab = shared.get("lab") or {}
        data["lab"] = merged(lab, variant.lab) if isinstance(lab, dict) else lab
        marks = shared.get("marks") or []
        data["marks"] = [*(marks if isinstance(marks, list) else [marks]), *variant.marks]
        self._shared_marks = len(data["marks"]) - len(variant.marks)
        if "reproduces" in variant.model_fields_set:
            data["reproduces"] = meaning_of(variant.reproduces) or []
        data = self._filled(data, ())
        self._resolve_files(data)
        try:
            return Scenario.model_validate(data)
        except ValidationError as error:
            raise self._error(*first_problem(error)) from None

    def _error(self, location: Location, message: str) -> InvalidInput:
        match location:
            case ("lab", key, *_) if key in self._variant.lab:
                location = ("variants", self._name or "", *location)
            case ("marks", int(index)) if index >= self._shared_marks:
                location = ("variants", self._name or "", "marks", index - self._shared_marks)
            case ("reproduces", *_) if self._variant.reproduces:
                location = ("variants", self._name or "", *location)
        suffix = f" (in the variant {self._name})" if self._name else ""
        return self._source.error(location, message + suffix)

    def _filled(self, value: Any, location: Location) -> Any:
        """A whole `<<name>>` keeps its value's type; inside a script it arrives quoted."""
        if isinstance(value, dict):
            filled = {key: self._filled(item, (*location, key)) for key, item in value.items()}
            return filled | ({"is": _comparand(filled["is"])} if "is" in filled else {})
        if isinstance(value, list):
            return [self._filled(item, (*location, index)) for index, item in enumerate(value)]
        if not isinstance(value, str) or isinstance(value, Word):
            return value

        def look_up(found: re.Match[str]) -> Any:
            if found[1] not in (values := self._variant.with_):
                raise self._error(location, unknown_word("<<name>>", found[1], values))
            return values[found[1]]

        def spell(found: re.Match[str]) -> str:
            if not isinstance(text := as_text(look_up(found)), str):
                raise self._error(location, f"{found[0]} is not text, so it must stand alone")
            return shlex.quote(text) if location[-1] in _SCRIPT_KEYS else text

        whole = PLACEHOLDER.fullmatch(value)
        return look_up(whole) if whole else PLACEHOLDER.sub(spell, value)

    def _resolve_files(self, data: dict[str, Any]) -> None:
        """Paths are relative to the scenario file. Steps carry the content, so histories do too."""
        if isinstance(data["lab"], dict):
            try:
                data["lab"] = anchored(data["lab"], self._folder)
            except BadSetup as error:
                raise self._error(("lab", error.key), str(error)) from None
        steps = data.get("steps")
        for index, step in enumerate(steps if isinstance(steps, list) else []):
            try:
                match step:
                    case {"apply": str(manifests)}:
                        step["apply"] = read_manifests(manifests, self._folder)
                    case {"file": {"from": _, "content": _}}:
                        raise InvalidInput("a file takes either `from` or `content`")
                    case {"file": {"from": str(name)} as options}:
                        del options["from"]
                        options["content"] = read_text(self._folder / name)
            except InvalidInput as error:
                raise self._error(("steps", index), str(error)) from None
