"""A scenario's `lab:` says where it can run; the user's flags choose within that."""

import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, FilePath

from kubefault.errors import unknown_word
from kubefault.guests import debian
from kubefault.schema import (
    FreeForm,
    Model,
    OneOrMore,
    Text,
    as_text,
    matching,
    meaning_of,
    problem,
)
from kubefault.settings import (
    CHOICES,
    DEFAULT_KUBERNETES,
    UNNAMED_OS,
    LabSpec,
    version_key,
)

_VERSION = r"v?(\d+\.\d+(?:\.\d+)?)"
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "": operator.eq,
}


def _bounds(versions: str) -> list[tuple[str, str]]:
    """`1.32`, `1.29..1.31.4` and `>=1.30,<1.33` alike, as (comparison, version) pairs."""
    text = re.sub(rf"^{_VERSION}\s*\.\.\s*{_VERSION}$", r">=\1,<=\2", versions.strip())
    parts = [re.fullmatch(rf"\s*(?:([<>]=?)|==?)?\s*{_VERSION}\s*", p) for p in text.split(",")]
    if not all(parts):
        raise problem(f"{versions!r} is not a version or a range: 1.32, 1.29..1.31, '>=1.30,<1.33'")
    return [(part[1] or "", part[2]) for part in parts if part]


def _in_range(version: str, versions: str) -> bool:
    """A bare minor on either side stands for all of its releases."""
    for comparison, bound in _bounds(versions):
        depth = min(version.count("."), bound.count(".")) + 1
        if not _COMPARISONS[comparison](version_key(version)[:depth], version_key(bound)[:depth]):
            return False
    return True


def _checked_range(versions: str) -> str:
    _bounds(versions)
    return versions


def _among(setting: str) -> AfterValidator:
    def validate(value: str) -> str:
        if value not in CHOICES[setting]:
            raise problem(unknown_word(setting, value, CHOICES[setting]))
        return value

    return AfterValidator(validate)


def _split(value: Any) -> Any:
    return value.split() if isinstance(value, str) else value


def _flags(value: Any) -> Any:
    if isinstance(value, dict):
        # The kubelet knows `false` and refuses `no`, and none of its flags takes such a word.
        spelt = {str(name).removeprefix("--"): as_text(meaning_of(v)) for name, v in value.items()}
        return [f"--{name}={text}" for name, text in spelt.items()]
    return _split(value)


Versions = Annotated[list[Annotated[Text, AfterValidator(_checked_range)]], OneOrMore]
Flag = Annotated[str, matching(r"-.+", "a flag, such as --v=4")]


class Limits(Model):
    """An empty list allows anything."""

    os: Annotated[list[Annotated[str, _among("os")]], OneOrMore] = Field([])
    distro: Annotated[list[Annotated[str, _among("distro")]], OneOrMore] = Field([])
    kubernetes: Versions = Field([])

    def allows(self, setting: str, value: str) -> bool:
        if not (allowed := getattr(self, setting, [])):
            return True
        if setting in ("kubernetes", "runtime"):
            return any(_in_range(value, versions) for versions in allowed)
        return value in allowed or (value == "microk8s" and "labsnap" in allowed)


@dataclass(frozen=True)
class Placement:
    """The lab for one test. `obstacle` says why the test cannot run there, if it cannot."""

    spec: LabSpec
    obstacle: str = ""


class Requirements(Limits):
    provider: Annotated[list[Annotated[str, _among("provider")]], OneOrMore] = Field([])
    nodes: int = Field(1, ge=1, le=200)
    kernel_args: Annotated[list[str], BeforeValidator(_split)] = Field([])
    kubelet_config: FreeForm = Field({})
    kubelet_flags: Annotated[list[Flag], BeforeValidator(_flags)] = Field([])
    runtime_cgroup_driver: Literal["systemd", "cgroupfs"] | None = None
    images: Annotated[list[FilePath], OneOrMore] = Field([])
    shim_path: Literal["revision", "current"] = "current"

    def placements(self, asked: Mapping[str, str]) -> list[Placement]:
        """One for each Kubernetes version asked for. `asked` holds the user's settings."""
        versions = asked.get("kubernetes", "").split(",")
        return [self._place({**asked, "kubernetes": version}) for version in versions]

    def _place(self, asked: Mapping[str, str]) -> Placement:
        chosen = {
            setting: asked.get(setting) or (getattr(self, setting, []) or choices)[0]
            for setting, choices in CHOICES.items()
        }
        chosen["os"] = asked.get("os") or self._os(chosen, has_image="image" in asked)
        chosen["kubernetes"] = self._kubernetes(asked["kubernetes"])
        spec = LabSpec(
            provider=chosen["provider"],
            os=chosen["os"],
            distro=chosen["distro"],
            kubernetes=chosen["kubernetes"],
            accelerator=chosen["accelerator"],
            image=asked.get("image", ""),
            nodes=self.nodes,
            kernel_args=tuple(self.kernel_args),
            kubelet_config=self.kubelet_config,
            kubelet_flags=tuple(self.kubelet_flags),
            runtime_cgroup_driver=self.runtime_cgroup_driver,
            images=tuple(map(Path.resolve, self.images)),
            shim_path=self.shim_path,
        )
        for setting, value in chosen.items():
            if not self.allows(setting, value):
                allowed = " or ".join(getattr(self, setting))
                return Placement(spec, f"needs {setting} {allowed}, not {value}")
        if self.shim_path == "revision" and spec.distro == "kubeadm":
            return Placement(spec, "shim_path needs a snap distro, not kubeadm")
        return Placement(spec)

    def _os(self, chosen: Mapping[str, str], *, has_image: bool) -> str:
        if has_image:
            return UNNAMED_OS
        systems = self.os or CHOICES["os"]
        usually_ubuntu = chosen["provider"] == "vagrant" or chosen["distro"] == "microk8s"
        if usually_ubuntu or debian.build_obstacle():
            return next((name for name in systems if name.startswith("ubuntu")), systems[0])
        return systems[0]

    def _kubernetes(self, asked: str) -> str:
        bounds = [bound for versions in self.kubernetes for bound in _bounds(versions)]
        if asked:
            listed = (v for comparison, v in bounds if not comparison and v.startswith(f"{asked}."))
            return next(listed, asked)
        if bounds and not bounds[0][0]:
            return bounds[0][1]
        # A range that leaves out the default version starts from one of its ends, or beside it.
        candidates = [DEFAULT_KUBERNETES, *(version for _, version in bounds)]
        for major, minor, *_ in (version_key(version) for _, version in bounds):
            candidates += [f"{major}.{minor + 1}", f"{major}.{max(minor - 1, 0)}"]
        return next((v for v in candidates if self.allows("kubernetes", v)), DEFAULT_KUBERNETES)
