"""From the steps as written to plain ones: files read, charts rendered, and groups unrolled."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError

from kubefault.errors import InvalidInput, KubefaultError
from kubefault.scenario.charts import HelmStep, as_apply_step
from kubefault.scenario.manifest_files import with_files_read
from kubefault.scenario.model import MOST_PARTS
from kubefault.scenario.placeholders import Filler
from kubefault.scenario.rounds import ROUND, Round, Until, in_round
from kubefault.scenario.yaml_source import Location, YamlSource, path_in, read_text
from kubefault.schema import Model, Text, first_problem

_LIMIT = f"a scenario has at most {MOST_PARTS} steps, counting each round and each included step"


class Repeat(Model):
    repeat: int = Field(ge=1)
    until: Until | None = None
    steps: list[Any] = Field(min_length=1)


class Include(Model):
    include: Text


def is_manifest(location: Location) -> bool:
    """In a scenario, or in a file of steps."""
    keys = [part for part in location if isinstance(part, str) and part != "steps"]
    is_in_a_step = bool(location) and (location[0] == "steps" or isinstance(location[0], int))
    return is_in_a_step and keys[:1] == ["apply"]


@dataclass(frozen=True)
class Place:
    """`files` are those that led here: the scenario first, and that of `source` last."""

    source: YamlSource
    files: tuple[Path, ...]
    location: Location
    suffix: str

    def below(self, *location: str | int) -> "Place":
        return replace(self, location=(*self.location, *location))

    def error(self, location: Location, message: str) -> InvalidInput:
        return self.source.error((*self.location, *location), message + self.suffix)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except ValidationError as error:
            raise self.error(*first_problem(error)) from None
        except KubefaultError as error:
            raise self.error((), str(error)) from None


Placed = tuple[Any, Place]


class Expansion:
    """Of one variant. `places` says where each of `steps` was written."""

    def __init__(self, values: Mapping[str, Any], written: list[Any], place: Place) -> None:
        self.steps: list[Any] = []
        self.places: list[Place] = []
        self._values, self._groups = values, count(1)
        self._read: dict[tuple[str, Path], list[Any]] = {}
        for step, at in self._included(written, place, is_repeated=False):
            for plain, origin in self._rounds(step, at) if _is("repeat", step) else [(step, at)]:
                if len(self.steps) == MOST_PARTS:
                    raise at.error((), _LIMIT)
                with origin.blamed():
                    self.steps.append(self._with_contents(plain, origin.files[-1].parent))
                self.places.append(origin)

    def _included(self, written: list[Any], place: Place, *, is_repeated: bool) -> Iterator[Placed]:
        for index, step in enumerate(written):
            at = place.below(index)
            if _is("include", step):
                steps, inside = self._file_of(step, at, is_repeated=is_repeated)
                yield from self._included(steps, inside, is_repeated=is_repeated)
            elif isinstance(step, dict) and "round" in step:
                raise at.error(("round",), "unknown key 'round'; rounds come from `repeat`")
            else:
                yield step, at

    def _file_of(self, step: Any, at: Place, *, is_repeated: bool) -> tuple[list[Any], Place]:
        with at.blamed():
            name = Include.model_validate(step).include
            if ROUND in name:
                raise InvalidInput(f"each round includes the same file, so it cannot have {ROUND}")
            file = path_in(at.files[-1].parent, name)
            text = read_text(file)
            if any(map(file.samefile, at.files)):
                chain = " includes ".join(path.name for path in (*at.files, file))
                raise InvalidInput(f"a file cannot include itself: {chain}")
        inside = Place(YamlSource(text, str(file), is_manifest), (*at.files, file), (), at.suffix)
        match inside.source.documents:
            case [{"kubefault": _}]:
                why = "this is a scenario, which pytest collects; a file to include has only steps"
                raise inside.error(("kubefault",), why)
            case [{"steps": [_, *_] as steps, **others}] if not others:
                inside = inside.below("steps")
            case [[_, *_] as steps]:
                pass
            case _:
                why = "a file to include is a list of steps, alone or under the one key `steps`"
                raise inside.error((), why)
        return Filler(self._values, inside.error, is_repeated).filled(steps), inside

    def _rounds(self, step: Any, at: Place) -> Iterator[Placed]:
        with at.blamed():
            repeat = Repeat.model_validate(step)
        body: list[Placed] = []
        for inner, origin in self._included(repeat.steps, at.below("steps"), is_repeated=True):
            if _is("repeat", inner):
                raise origin.error((), "a `repeat` cannot be inside another")
            if _is("check", inner) and ROUND in str(inner["check"]):
                why = f"a check has one name in all rounds, so leave {ROUND} out of it"
                raise origin.error(("check",), why)
            body.append((inner, origin))
            if len(self.steps) + len(body) * repeat.repeat > MOST_PARTS:
                raise at.error(("repeat",), _LIMIT)
        if repeat.until and not any(_is("check", inner) for inner, _ in body):
            raise at.error(("until",), "`until: violated` needs a check among its steps")
        group = next(self._groups)
        for number in range(1, repeat.repeat + 1):
            round_ = Round(group=group, number=number, of=repeat.repeat, until=repeat.until)
            for inner, origin in body:
                # What is no step is left for the model to refuse.
                yield (
                    in_round(inner, round_) if inner and isinstance(inner, dict) else inner,
                    origin,
                )

    def _with_contents(self, step: Any, folder: Path) -> Any:
        """Steps carry the content of their files, so histories do too."""
        match step:
            case {"fault": _}:
                pass
            case {"helm": _}:
                earlier = [s["apply"] for s in self.steps if _is("apply", s)]
                return as_apply_step(HelmStep.model_validate(step), folder, earlier)
            case {"apply": written}:
                if (key := (repr(written), folder)) not in self._read:
                    self._read[key] = with_files_read(written, folder)
                return step | {"apply": self._read[key]}
            case {"file": {"from": _, "content": _}}:
                raise InvalidInput("a file takes either `from` or `content`")
            case {"file": {"from": str(name), **options}}:
                return step | {"file": options | {"content": read_text(path_in(folder, name))}}
        return step


def _is(kind: str, step: Any) -> bool:
    """A fault's parameters may have any name."""
    return isinstance(step, dict) and kind in step and "fault" not in step
