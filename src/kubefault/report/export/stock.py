"""The lab of a recorded run, and how a script finds its way on stock nodes of the same kind."""

from dataclasses import dataclass, replace
from typing import Any, Self

from kubefault.distros import Distro, known_distros
from kubefault.errors import InvalidInput
from kubefault.guests.systems import CGROUP_V1_ARGUMENT
from kubefault.judge.history import Began, History, ObjectSeen
from kubefault.node.layout import Layout, RuntimeLayout
from kubefault.node.node import node_name
from kubefault.report.export.bash import code, word
from kubefault.runtimes import DEFAULT_RUNTIME, Runtime, known_runtimes


@dataclass(frozen=True)
class StockLab:
    began: Began
    distro: Distro
    runtime: Runtime
    nodes: int

    @classmethod
    def of(cls, history: History) -> Self:
        [began] = history.of(Began)
        nodes = [seen.object for seen in history.of(ObjectSeen) if seen.resource == "node"]
        info = nodes[0].get("status", {}).get("nodeInfo", {}) if nodes else {}
        cri_name = info.get("containerRuntimeVersion", "").partition("://")[0]
        runtimes = {runtime.cri_name: runtime for runtime in known_runtimes().values()}
        distro = known_distros().get(began.lab["distro"])
        runtime = runtimes.get(cri_name) if cri_name else known_runtimes()[DEFAULT_RUNTIME]
        if distro is None or runtime is None:
            missing = f"runtime {cri_name}" if distro else f"distro {began.lab['distro']}"
            raise InvalidInput(f"the run used the {missing}; install the package that has it")
        seen = len({node["metadata"]["name"] for node in nodes}) or 1
        count = seen if began.settings is None else began.settings.get("nodes", 1)
        return cls(began, distro, runtime, int(count))

    @property
    def settings(self) -> dict[str, Any]:
        return self.began.settings or {}

    @property
    def cgroup(self) -> str:
        return "v1" if CGROUP_V1_ARGUMENT in self.settings.get("kernel_args", ()) else "v2"

    @property
    def node_names(self) -> list[str]:
        return [node_name(number) for number in range(1, self.nodes + 1)]

    @property
    def public_distro(self) -> Distro:
        """What a maintainer has, and what the exported Vagrantfile installs."""
        return known_distros().get(self.distro.stands_in_for, self.distro)

    @property
    def public_layout(self) -> Layout:
        layout = self.public_distro.layout(self._runtime_layout)
        return layout.under_cgroup_v1() if self.cgroup == "v1" else layout

    @property
    def recorded_layout(self) -> Layout:
        return self.distro.layout(self._runtime_layout)

    @property
    def layout(self) -> Layout:
        """Units by the variables that hold their names."""
        found = self._found_layout
        runtime = replace(found.runtime, unit=_variable("RUNTIME_UNIT"))
        return replace(found, kubelet_unit=_variable("KUBELET_UNIT"), runtime=runtime)

    @property
    def discovery(self) -> str:
        """The body of the function that gives a node's scripts their environment."""
        found, finder = self._found_layout, self.distro.finder
        lines = finder.read_text().splitlines() if finder else []
        more = {"KUBECONFIG": found.kubeconfig, "RUNTIME_MOUNTS": self.runtime.mounts}
        finding = [line for line in lines if not line.startswith("# shellcheck")]
        return "\n".join([*finding, _exports(found.environment | more)])

    @property
    def exports_on_a_bare_guest(self) -> str:
        return _exports(self.public_distro.layout(self._runtime_layout).environment)

    @property
    def _found_layout(self) -> Layout:
        layout = self.distro.stock_layout(self._runtime_layout, _variable)
        return layout.under_cgroup_v1() if self.cgroup == "v1" else layout

    @property
    def _runtime_layout(self) -> RuntimeLayout:
        usual = self.runtime.layout
        return replace(usual, oci=self.began.lab.get("oci_runtime", usual.oci))


def _variable(name: str) -> str:
    return code(f"${name}")


def _exports(variables: dict[str, str]) -> str:
    return "\n".join(f"export {name}={word(value)}" for name, value in variables.items())
