"""The files that a `lab:` names, and the file in which a project keeps its own set-up."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticCustomError

from kubefault.errors import InvalidInput
from kubefault.scenario.requirements import NodeSetup
from kubefault.scenario.yaml_source import YamlSource, path_in, read_text
from kubefault.schema import as_data, as_text, first_problem
from kubefault.setup import WRITTEN_STEPS


class BadSetup(InvalidInput):
    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@dataclass(frozen=True)
class _Folder:
    folder: Path

    def path(self, name: Any) -> Any:
        """Anything else is left for the step's model to refuse."""
        if not isinstance(name := as_text(name), str | Path):
            return name
        return path_in(self.folder, name).absolute()

    def text(self, name: str) -> str:
        return read_text(self.path(name))

    def documents(self, text_or_name: str) -> list[Any]:
        is_inline = "\n" in text_or_name
        name, text = (
            ("the text", text_or_name) if is_inline else (text_or_name, self.text(text_or_name))
        )
        return list(map(as_data, YamlSource(text, name, is_manifest=lambda _: True).documents))


def anchored(lab: dict[str, Any], folder: Path) -> dict[str, Any]:
    """With its paths made absolute, and its files of settings read."""
    found = dict(lab)
    for step in WRITTEN_STEPS:
        if value := lab.get(step.key):
            written = str(value) if isinstance(value, Path) else value  # in a Python mark
            with _blaming(step.key):
                found[step.key] = step.anchored(written, _Folder(folder))
    return found


def project_setup(file: Path) -> NodeSetup:
    source = YamlSource(read_text(file), str(file))
    if len(documents := source.documents or [{}]) > 1 or not isinstance(documents[0], dict):
        raise source.error(
            (), "a set-up file is one YAML mapping, with keys of a scenario's `lab:`"
        )
    try:
        return NodeSetup.model_validate(anchored(documents[0], file.parent))
    except BadSetup as error:
        raise source.error((error.key,), str(error)) from None
    except ValidationError as error:
        raise source.error(*first_problem(error)) from None


@contextmanager
def _blaming(key: str) -> Iterator[None]:
    try:
        yield
    except (InvalidInput, PydanticCustomError) as error:
        raise BadSetup(key, str(error)) from None
