"""`helm`: a chart is rendered on the host, and from then on it is an `apply` step."""

import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import yaml
from pydantic import BeforeValidator, Field
from pydantic_core import PydanticCustomError

from kubefault.errors import InvalidInput
from kubefault.guests.host_tools import run_helm
from kubefault.host.digests import digest
from kubefault.scenario.manifests import Manifests, objects_in
from kubefault.scenario.scalars import Dumper
from kubefault.scenario.steps import Action
from kubefault.scenario.yaml_source import YamlSource, path_in, read_text
from kubefault.schema import Model, ObjectName, OneOrMore, Text, as_data, matching, problem

_BUILT_IN_NAMESPACES = ("default", "kube-node-lease", "kube-public", "kube-system")
# The usual ones. For any other, the API server drops the namespace itself.
_CLUSTER_KINDS = (
    "APIService", "CSIDriver", "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition",
    "IngressClass", "MutatingWebhookConfiguration", "Namespace", "PersistentVolume",
    "PriorityClass", "RuntimeClass", "StorageClass", "ValidatingWebhookConfiguration",
)  # fmt: skip


def _file_or_mapping(values: Any) -> Any:
    if not isinstance(values, str | Path | dict):
        raise problem("`values` is a file, a mapping, or a list of those")
    return as_data(values) if isinstance(values, dict) else Path(values)


class Release(Model):
    chart: Path
    name: ObjectName
    namespace: ObjectName = "default"
    values: Annotated[list[Annotated[Any, BeforeValidator(_file_or_mapping)]], OneOrMore] = Field(
        []
    )
    kube_version: Annotated[Text, matching(r"v?\d+\.\d+.*", "a version like 1.32")] | None = None


class HelmStep(Action):
    helm: Release


def as_apply_step(step: HelmStep, folder: Path, applied: list[Any]) -> dict[str, Any]:
    """`applied` is what earlier steps apply. A namespace among it would lose its labels."""
    release = step.helm
    objects = [_in_namespace(item, release.namespace) for item in _installed(release, folder)]
    if release.namespace not in (*_BUILT_IN_NAMESPACES, *_namespaces_in([*applied, objects])):
        metadata = {"name": release.namespace}
        objects.insert(0, {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
    own = {key: value for key, value in step if key in step.model_fields_set - {"helm"}}
    return {"name": f"the release {release.name}", **own, "apply": objects}


def _installed(release: Release, folder: Path) -> Manifests:
    chart = path_in(folder, release.chart).absolute()
    if not any(map(os.path.isfile, [chart, chart / "Chart.yaml"])):
        raise InvalidInput(f"{chart} is neither a folder with a Chart.yaml nor a chart's archive")
    options = [f"--namespace={release.namespace}", "--include-crds", "--skip-tests"]
    options += [f"--kube-version={release.kube_version}"] * bool(release.kube_version)
    values = tuple(yaml.dump(_values_of(each, folder), Dumper=Dumper) for each in release.values)
    try:
        text = _rendered((release.name, str(chart), *options), values, digest([chart]))
    except OSError as error:
        raise InvalidInput(f"{error.filename}: {error.strerror}") from None
    objects = objects_in(text, f"{release.chart}, rendered")
    if not (installed := [item for item in objects if _turn_of(item)]):
        raise InvalidInput(f"{release.chart} renders no object with these values")
    return sorted(installed, key=lambda item: _turn_of(item) or ())


@cache
def _rendered(arguments: tuple[str, ...], values: tuple[str, ...], _content: str) -> str:
    """Once, because a chart may make up a password, and a control must get the same one."""
    with TemporaryDirectory() as scratch:
        for number, text in enumerate(values):
            Path(scratch, f"{number}.yaml").write_text(text, "utf-8")
        files = [f"--values={number}.yaml" for number in range(len(values))]
        return run_helm("template", *arguments, *files, cwd=Path(scratch))


def _values_of(values: Path | dict[str, Any], folder: Path) -> Any:
    if isinstance(values, dict):
        return values
    source = YamlSource(read_text(path_in(folder, values)), str(values), lambda _: True)
    match source.documents:
        case []:
            return {}
        case [dict() as mapping]:
            try:
                return as_data(mapping)
            except PydanticCustomError as error:
                raise source.error((error.context or {})["where"], str(error)) from None
    raise source.error((), "a file of values is one YAML mapping")


def _turn_of(item: dict[str, Any]) -> tuple[int, int] | None:
    """When `helm install` would create it. `helm template` prints the hooks of every event."""
    annotations = item["metadata"].get("annotations")
    if not isinstance(annotations, dict) or "helm.sh/hook" not in annotations:
        return 1, 0
    events = {event.strip().lower() for event in str(annotations["helm.sh/hook"]).split(",")}
    if events.isdisjoint({"pre-install", "post-install"}):
        return None
    weight = str(annotations.get("helm.sh/hook-weight"))
    turn = 0 if "pre-install" in events else 2
    return turn, int(weight) if weight.removeprefix("-").isdecimal() else 0


def _in_namespace(item: dict[str, Any], namespace: str) -> dict[str, Any]:
    if item["kind"] in _CLUSTER_KINDS or item["metadata"].get("namespace"):
        return item
    return item | {"metadata": item["metadata"] | {"namespace": namespace}}


def _namespaces_in(data: Any) -> Iterator[str]:
    match data:
        case {"kind": "Namespace", "metadata": {"name": str(name)}}:
            yield name
        case {"items": list(items)} | list(items):
            yield from (name for item in items for name in _namespaces_in(item))
