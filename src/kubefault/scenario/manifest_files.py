"""What `apply` names on the host: files, folders, globs and kustomizations."""

import glob
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kubefault.errors import InvalidInput
from kubefault.guests.host_tools import run_kubectl
from kubefault.scenario.manifests import Manifests, objects_in
from kubefault.scenario.yaml_source import path_in, read_text

_LARGEST_FILE = 16 * 2**20  # a bundle of custom resource definitions has several MiB
_SUFFIXES = (".json", ".yaml", ".yml")
_KUSTOMIZATIONS = ("kustomization.yaml", "kustomization.yml", "Kustomization")


def with_files_read(written: Any, folder: Path) -> Any:
    """Each path or text becomes a list in its place, so that an error still finds its line."""
    if isinstance(written, list | tuple):
        return [with_files_read(item, folder) for item in written]
    if isinstance(written, str | Path):
        return read_manifests(str(written), folder)
    return dict(written) if isinstance(written, Mapping) else written


def is_inline(text_or_path: str) -> bool:
    return "\n" in text_or_path or text_or_path.lstrip().startswith("{")


def read_manifests(text_or_path: str, folder: Path) -> Manifests:
    if is_inline(text_or_path):
        name, objects = "the manifest", objects_in(text_or_path, "the manifest")
    else:
        name, files = text_or_path, _files_named(text_or_path, folder)
        objects = [item for file in files for item in _objects_of(file, folder)]
    if not objects:
        raise InvalidInput(f"{name}:1: there is no object to apply")
    return objects


def _files_named(name: str, folder: Path) -> list[Path]:
    """As for kubectl, a name is a pattern only if nothing is called that."""
    if not name:
        raise InvalidInput("`apply` has an empty path")
    written = path_in(Path(), name)
    if os.path.lexists(folder / written) or not re.search(r"[*?[]", name):
        paths = [folder / written]
    else:
        found = glob.glob(str(written), root_dir=folder, recursive=True, include_hidden=True)  # noqa: PTH207
        paths = sorted(folder / each for each in found)
    if not (files := list(dict.fromkeys(file for path in paths for file in _files_at(path)))):
        raise InvalidInput(f"{name} has no file that ends in {', '.join(_SUFFIXES)}")
    for top in (file.parent for file in files if file.name in _KUSTOMIZATIONS):
        if sum(file.is_relative_to(top) for file in files) > 1:
            raise InvalidInput(f"{name} matches a kustomization and its parts; name only {top}")
    return files


def _files_at(path: Path) -> list[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 (Path raises for a name that is too long)
        return [path]
    try:
        files = sorted(entry for entry in path.iterdir() if not entry.is_dir())
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}") from None
    if any(file.name == "Chart.yaml" for file in files):
        raise InvalidInput(f"{path} is a chart; the step for it is `helm`")
    kustomizations = [file for file in files if file.name in _KUSTOMIZATIONS]
    return kustomizations[:1] or [file for file in files if file.name.endswith(_SUFFIXES)]


def _objects_of(file: Path, folder: Path) -> Manifests:
    text = read_text(file, _LARGEST_FILE)
    name = str(file.relative_to(folder) if file.is_relative_to(folder) else file)
    if file.name in _KUSTOMIZATIONS:
        return objects_in(run_kubectl("kustomize", file.parent.absolute()), f"{name}, rendered")
    return objects_in(text, name)
