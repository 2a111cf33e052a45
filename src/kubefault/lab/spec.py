"""What a lab is, once every choice has been made: its parts, and its set-up steps."""

from dataclasses import dataclass, field, replace
from typing import Any

from kubefault.distros import DEFAULT_DISTRO, known_distros
from kubefault.guests.systems import CGROUP_V1_ARGUMENT, SYSTEMS, Guest
from kubefault.node.layout import Layout
from kubefault.providers.base import Hardware, Machines
from kubefault.runtimes import DEFAULT_RUNTIME, known_runtimes
from kubefault.setup import SETUP_STEPS
from kubefault.setup.base import Parts, SetupStep
from kubefault.setup.programs import OCI_RUNTIMES, OciRuntime, RuntimeRelease

DEFAULT_KUBERNETES = "1.32.3"


@dataclass(frozen=True)
class LabSpec:
    """With no `runtime_version`, the runtime is the release that the guest ships."""

    provider: str = "qemu"
    accelerator: str = "auto"
    os: str = SYSTEMS[0]
    image: str = ""
    kernel_args: tuple[str, ...] = ()
    distro: str = DEFAULT_DISTRO
    kubernetes: str = DEFAULT_KUBERNETES
    runtime: str = DEFAULT_RUNTIME
    runtime_version: str = ""
    oci_runtime: str = OCI_RUNTIMES[0]
    nodes: int = 1
    hardware: Hardware = field(default_factory=Hardware)
    setup: tuple[SetupStep[Any], ...] = ()

    @property
    def label(self) -> str:
        is_chosen = self.runtime_version or self.runtime != DEFAULT_RUNTIME
        runtime = f"{self.runtime}-{self.runtime_version}".rstrip("-") if is_chosen else ""
        oci = self.oci_runtime if self.oci_runtime != OCI_RUNTIMES[0] else ""
        return ",".join(filter(None, [self.distro, self.os, self.kubernetes, runtime, oci]))

    @property
    def guest(self) -> Guest:
        return Guest(self.os, self.image, self.kernel_args)

    @property
    def parts(self) -> Parts:
        return Parts(self.guest, known_distros()[self.distro], known_runtimes()[self.runtime])

    @property
    def layout(self) -> Layout:
        parts = self.parts
        layout = parts.distro.layout(replace(parts.runtime.layout, oci=self.oci_runtime))
        return layout.under_cgroup_v1() if CGROUP_V1_ARGUMENT in self.kernel_args else layout

    @property
    def machines(self) -> Machines:
        return Machines(
            self.guest,
            self.kubernetes,
            self.nodes,
            self.hardware,
            self.accelerator,
            self.layout.api_port,
        )

    @property
    def steps(self) -> list[SetupStep[Any]]:
        """In the order in which they run."""
        steps = [RuntimeRelease(self.runtime_version), OciRuntime(self.oci_runtime), *self.setup]
        parts = self.parts
        due = [step for step in steps if not (step.changes_nothing or step.is_moot_on(parts))]
        return sorted(due, key=lambda step: SETUP_STEPS.index(type(step)))

    @property
    def departures(self) -> dict[str, Any]:
        """All that sets this lab apart from one stock node, with no path of the host in it."""
        own = {"nodes": self.nodes, "kernel_args": self.kernel_args, **vars(self.hardware)}
        usual = {"nodes": 1, "kernel_args": (), **vars(Hardware())}
        settings = {step.key: step.summary for step in self.steps}
        return settings | {name: value for name, value in own.items() if value != usual[name]}
