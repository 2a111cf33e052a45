"""From a scenario file to one `Scenario` for each of its variants."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, ValidationError

from kubefault.errors import InvalidInput
from kubefault.scenario.expansion import Expansion, Place, is_manifest
from kubefault.scenario.model import MOST_PARTS, Scenario
from kubefault.scenario.placeholders import NAME, Filler
from kubefault.scenario.requirements import NodeSetup
from kubefault.scenario.rounds import ROUND
from kubefault.scenario.slips import slips_of
from kubefault.scenario.users_files import BadSetup, anchored
from kubefault.scenario.yaml_source import Location, YamlSource, read_text
from kubefault.schema import Model, OneOrMore, as_text, first_problem, meaning_of, merged

FORMAT = 1

# Of a variant.
PLACEHOLDER = re.compile(f"(?!{ROUND})<<{NAME}>>")


class Variant(Model):
    with_: dict[str, Any] = Field({}, alias="with")
    marks: Annotated[list[Any], OneOrMore] = Field([])
    lab: dict[str, Any] = Field({})
    reproduces: Any = None


@dataclass(frozen=True)
class ScenarioFile:
    """Each message has its file and line. With an error, no run of some variant could pass."""

    variants: dict[str | None, Scenario] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def load(path: Path, project: NodeSetup | None = None) -> dict[str | None, Scenario]:
    """By variant name. A file without variants has the one key None."""
    file = read(path, project)
    if file.errors:
        raise InvalidInput("\n".join(file.errors))
    return file.variants


def read(path: Path, project: NodeSetup | None = None) -> ScenarioFile:
    """Raises only for what is malformed. `project` is the set-up that all tests share, if known."""
    source = YamlSource(read_text(path), str(path), is_manifest)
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
    file = ScenarioFile()
    told: set[tuple[str, bool]] = set()
    for name, variant in variants.items():
        reader = _Reader(source, path, name, variant or {})
        file.variants[as_text(name)] = scenario = reader.scenario(shared)
        for slip in slips_of(scenario, project):
            message = str(reader.error(slip.location, slip.message))
            # Once, however many rounds and variants have it.
            if (key := (message.removesuffix(reader.suffix), slip.is_fatal)) not in told:
                told.add(key)
                (file.errors if slip.is_fatal else file.warnings).append(message)
    return file


class _Reader:
    def __init__(self, source: YamlSource, file: Path, name: str | None, variant: Any) -> None:
        self._source, self._file, self._name = source, file, name
        self.suffix = f" (in the variant {name})" if name else ""
        self._places: list[Place] = []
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
        data = Filler(variant.with_, self.error).filled(data)
        self._resolve_files(data)
        try:
            return Scenario.model_validate(data)
        except ValidationError as error:
            raise self.error(*first_problem(error)) from None

    def error(self, location: Location, message: str) -> InvalidInput:
        match location:
            case ("steps", int(index), *_) if self._places:
                return self._places[index].error(location[2:], message)
            case ("lab", key, *_) if key in self._variant.lab:
                location = ("variants", self._name or "", *location)
            case ("marks", int(index)) if index >= self._shared_marks:
                location = ("variants", self._name or "", "marks", index - self._shared_marks)
            case ("reproduces", *_) if self._variant.reproduces:
                location = ("variants", self._name or "", *location)
        return self._source.error(location, message + self.suffix)

    def _resolve_files(self, data: dict[str, Any]) -> None:
        """Paths are relative to the scenario file."""
        if isinstance(data["lab"], dict):
            try:
                data["lab"] = anchored(data["lab"], self._file.parent)
            except BadSetup as error:
                raise self.error(("lab", error.key), str(error)) from None
        if isinstance(steps := data.get("steps"), list):
            place = Place(self._source, (self._file,), ("steps",), self.suffix)
            expansion = Expansion(self._variant.with_, steps, place)
            data["steps"], self._places = expansion.steps, expansion.places
