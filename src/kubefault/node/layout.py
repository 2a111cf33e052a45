"""Where a distro keeps things. Faults and scenarios ask for a role, never for a distro."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Layout:
    kubelet_unit: str
    runtime_unit: str
    kubelet_root: str
    kubelet_config: str
    cni_conf_dir: str
    runtime_socket: str
    pods_cgroup: str
    kubeconfig: str
    api_port: int
    static_pod_dir: str
    snap_name: str = ""
    snap_file: str = ""

    def unit(self, role_or_name: str) -> str:
        """The full name of a systemd unit, given its role or its name."""
        roles = {"kubelet": self.kubelet_unit, "runtime": self.runtime_unit}
        if role_or_name in roles:
            return roles[role_or_name]
        suffixes = (".service", ".socket", ".scope", ".slice", ".mount", ".timer", ".target")
        return role_or_name if role_or_name.endswith(suffixes) else f"{role_or_name}.service"

    @property
    def environment(self) -> dict[str, str]:
        """What every script on the node sees."""
        return {
            "KUBELET_UNIT": self.kubelet_unit,
            "RUNTIME_UNIT": self.runtime_unit,
            "KUBELET_ROOT": self.kubelet_root,
            "CNI_CONF_DIR": self.cni_conf_dir,
            "CONTAINERD_ADDRESS": self.runtime_socket,
            "PODS_CGROUP": self.pods_cgroup,
            "STATIC_POD_DIR": self.static_pod_dir,
            "SNAP_PACKAGE": self.snap_name,
            "SNAP_FILE": self.snap_file,
        }
