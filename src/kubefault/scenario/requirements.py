"""A scenario's `lab:`: where it can run, and how its nodes are set up."""

import sys
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, create_model

from kubefault.distros import DEFAULT_DISTRO, known_distros
from kubefault.errors import unknown_word
from kubefault.guests.systems import SYSTEMS
from kubefault.judge.values import quantity
from kubefault.providers.base import Hardware
from kubefault.schema import Model, OneOrMore, as_text, problem, words
from kubefault.schema.versions import Versions, in_range
from kubefault.setup import WRITTEN_STEPS
from kubefault.setup.base import SetupStep
from kubefault.setup.programs import OCI_RUNTIMES

_GIB = 2**30


def choices() -> dict[str, tuple[str, ...]]:
    """The default comes first."""
    return {
        "provider": ("qemu", "vagrant") if sys.platform == "linux" else ("vagrant", "qemu"),
        "os": SYSTEMS,
        "distro": tuple(dict.fromkeys([DEFAULT_DISTRO, *known_distros()])),
        "oci_runtime": OCI_RUNTIMES,
        "accelerator": ("auto", "kvm", "tcg"),
    }


def _among(setting: str) -> AfterValidator:
    def validate(value: str) -> str:
        if value not in choices()[setting]:
            raise problem(unknown_word(setting, value, choices()[setting]))
        return value

    return AfterValidator(validate)


def _size(value: Any) -> str:
    text = str(as_text(value))
    if not _GIB * 0.9 <= _bytes(text) <= 4096 * _GIB:
        raise problem(f"{text!r} is not a size from 1Gi to 4Ti, such as 4Gi")
    return text


def _bytes(size: str) -> int:
    return int(quantity(size.replace(" ", "").removesuffix("B")) or 0)


Size = Annotated[str, BeforeValidator(_size)]


class Limits(Model):
    """An empty list allows anything."""

    os: Annotated[list[Annotated[str, _among("os")]], OneOrMore] = Field([])
    distro: Annotated[list[Annotated[str, _among("distro")]], OneOrMore] = Field([])
    kubernetes: Versions = Field([])
    runtime: Versions = Field([])
    oci_runtime: Annotated[list[Annotated[str, _among("oci_runtime")]], OneOrMore] = Field([])

    def allows(self, setting: str, value: str) -> bool:
        if not (allowed := getattr(self, setting, [])):
            return True
        if setting in ("kubernetes", "runtime"):
            return any(in_range(value, versions) for versions in allowed)
        if setting == "distro":
            allowed = [*allowed, *(known_distros()[name].stands_in_for for name in allowed)]
        return value in allowed


if TYPE_CHECKING:
    _StepKeys = Model
else:
    _StepKeys = create_model(
        "_StepKeys", __base__=Model, **{step.key: (step | None, None) for step in WRITTEN_STEPS}
    )


class NodeSetup(_StepKeys):
    """What a project can say once for all of its scenarios. Each set-up step has a key here."""

    kernel_args: Annotated[list[str], BeforeValidator(words)] = Field([])
    cgroup: Literal["v1", "v2"] | None = None
    cpus: int | None = Field(None, ge=1, le=255)
    memory: Size | None = None
    disk: Size | None = None

    @property
    def steps(self) -> list[SetupStep[Any]]:
        steps = [getattr(self, kind.key) for kind in WRITTEN_STEPS]
        return [step for step in steps if step is not None and not step.changes_nothing]

    @property
    def hardware(self) -> Hardware:
        return Hardware(
            cpus=self.cpus or Hardware.cpus,
            memory=_bytes(self.memory) // 2**20 if self.memory else Hardware.memory,
            disk=-(-_bytes(self.disk) // _GIB) if self.disk else None,
        )

    def after(self, project: "NodeSetup") -> "NodeSetup":
        both = {"kernel_args": [*project.kernel_args, *self.kernel_args]}
        for name in NodeSetup.model_fields.keys() - both.keys():
            own, shared = getattr(self, name), getattr(project, name)
            if isinstance(own, SetupStep) and shared is not None:
                own = own.after(shared)
            both[name] = shared if own is None else own
        return project.model_copy(update=both)


class Requirements(NodeSetup, Limits):
    provider: Annotated[list[Annotated[str, _among("provider")]], OneOrMore] = Field([])
    nodes: int = Field(1, ge=1, le=200)
