"""Where a distro keeps things. Faults and scenarios ask for a role, never for a distro."""

import shlex
from dataclasses import dataclass, replace
from typing import Self


@dataclass(frozen=True)
class RuntimeLayout:
    unit: str
    socket: str
    # The variable in which its own client looks for the socket.
    socket_variable: str
    config: str
    process: str
    # The program that stays beside each pod's containers.
    shim: str
    # A command that prints a line for each container that runs, with its ID first.
    list_containers: str
    # It loads this AppArmor profile with the first container that needs it, and keeps it.
    default_profile: str
    oci: str = "runc"


@dataclass(frozen=True)
class Layout:
    runtime: RuntimeLayout
    kubelet_unit: str
    kubelet_root: str
    kubelet_config: str
    cni_conf_dir: str
    pods_cgroup: str
    kubeconfig: str
    api_port: int
    static_pod_dir: str
    snap_name: str = ""
    snap_file: str = ""

    def unit(self, role_or_name: str) -> str:
        """The full name of a systemd unit, given its role or its name."""
        roles = {"kubelet": self.kubelet_unit, "runtime": self.runtime.unit}
        if role_or_name in roles:
            return roles[role_or_name]
        suffixes = (".service", ".socket", ".scope", ".slice", ".mount", ".timer", ".target")
        return role_or_name if role_or_name.endswith(suffixes) else f"{role_or_name}.service"

    def under_cgroup_v1(self) -> Self:
        """Every process of a pod is in the hierarchy `pids`, whichever the driver."""
        return replace(self, pods_cgroup=self.pods_cgroup.replace("/cgroup/", "/cgroup/pids/", 1))

    @property
    def prelude(self) -> str:
        """Goes before each script, on its first line.

        A kubelet that restarts with another cgroup driver, as one does when its runtime tells it
        to, leaves the pods' cgroup behind and makes a new one under that driver's name.
        """
        usual = self.pods_cgroup
        moved = usual.removesuffix(".slice") if usual.endswith(".slice") else f"{usual}.slice"
        return f"[ ! -d {shlex.quote(moved)} ] || PODS_CGROUP={shlex.quote(moved)}; "

    @property
    def environment(self) -> dict[str, str]:
        """What every script on the node sees."""
        return {
            "KUBELET_UNIT": self.kubelet_unit,
            "RUNTIME_UNIT": self.runtime.unit,
            "KUBELET_ROOT": self.kubelet_root,
            "CNI_CONF_DIR": self.cni_conf_dir,
            "KUBELET_CONFIG_FILE": self.kubelet_config,
            "RUNTIME_CONFIG": self.runtime.config,
            "RUNTIME_SOCKET": self.runtime.socket,
            self.runtime.socket_variable: self.runtime.socket,
            "RUNTIME_PROCESS": self.runtime.process,
            "RUNTIME_SHIM": self.runtime.shim,
            "RUNTIME_LIST": self.runtime.list_containers,
            "OCI_RUNTIME": self.runtime.oci,
            "PODS_CGROUP": self.pods_cgroup,
            "STATIC_POD_DIR": self.static_pod_dir,
            "SNAP_PACKAGE": self.snap_name,
            "SNAP_FILE": self.snap_file,
        }
