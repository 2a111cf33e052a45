"""Finding one's way on a stock node, and giving it the settings that the lab had."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from kubefault.distros import DISTROS
from kubefault.distros.kubeadm import extra_args_line
from kubefault.distros.snap import snap_layout
from kubefault.errors import InvalidInput
from kubefault.node.layout import Layout
from kubefault.report.export.bash import code, command, word

_SNAP = code("$SNAP_PACKAGE")
_FIND_SNAP = """\
export SNAP_PACKAGE=microk8s
[[ -e /snap/microk8s/current || ! -e /snap/labsnap/current ]] || SNAP_PACKAGE=labsnap
[[ -e /snap/$SNAP_PACKAGE/current ]] || cannot_tell "MicroK8s is not installed"
export PATH=$PATH:/snap/bin:/snap/$SNAP_PACKAGE/current:/snap/$SNAP_PACKAGE/current/bin
# To snapd, installing a copy of the current revision is a refresh.
local revision=$(readlink "/snap/$SNAP_PACKAGE/current")
cp "/var/lib/snapd/snaps/${SNAP_PACKAGE}_$revision.snap" "$WORK/same.snap"
"""


class StockNode:
    def __init__(self, distro: str) -> None:
        self.is_snap = distro != "kubeadm"
        snap = replace(snap_layout(_SNAP), snap_file=code("$WORK/same.snap"))
        self._real = snap if self.is_snap else DISTROS["kubeadm"].layout

    @property
    def layout(self) -> Layout:
        """Units by the variables that hold their names."""
        return replace(
            self._real, kubelet_unit=code("$KUBELET_UNIT"), runtime_unit=code("$RUNTIME_UNIT")
        )

    @property
    def discovery(self) -> str:
        variables = {**self._real.environment, "KUBECONFIG": self._real.kubeconfig}
        if self.is_snap:
            del variables["SNAP_PACKAGE"]
        exports = [f"export {name}={word(value)}" for name, value in variables.items()]
        return _FIND_SNAP * self.is_snap + "\n".join(exports)

    def setup(self, settings: Mapping[str, Any]) -> Iterator[str]:
        """Each line is undone at the end."""
        args = f"/var/snap/{_SNAP}/current/args"
        kubelet, runtime = code("$KUBELET_UNIT"), code("$RUNTIME_UNIT")
        for name, value in settings.items():
            match name:
                case "kernel_args":
                    for argument in value:
                        refusal = command("cannot_tell", f"boot the node with {argument}")
                        test = command("grep", "-qwF", "--", argument, "/proc/cmdline")
                        yield f"{test} || {refusal}"
                case "binaries":
                    for component, checksum in value.items():
                        yield command("say", f"seen with a build of {component}, sha256 {checksum}")
                case "shim_path":
                    yield "# As before MicroK8s 1.28: the revision is first on containerd's PATH."
                    line = "PATH=$SNAP/bin:$PATH"
                    yield command("change", runtime, f"{args}/containerd-env", "append", line)
                case "runtime_cgroup_driver" if not self.is_snap:
                    edit = (
                        f"s/SystemdCgroup = .*/SystemdCgroup = {str(value == 'systemd').lower()}/"
                    )
                    yield command(
                        "change", runtime, DISTROS["kubeadm"].runtime_config, "sed", "-i", edit
                    )
                case "kubelet_config" if not self.is_snap:
                    for key, setting in value.items():
                        file = self._real.kubelet_config
                        yield command("change", kubelet, file, "set_key", key, json.dumps(setting))
                case "kubelet_flags" if self.is_snap:
                    yield command("change", kubelet, f"{args}/kubelet", "append", "\n".join(value))
                case "kubelet_flags":
                    line = extra_args_line(value)
                    yield command("change", kubelet, "/etc/default/kubelet", "append", line)
                case _:
                    where = (
                        " on a snap" if name in ("kubelet_config", "runtime_cgroup_driver") else ""
                    )
                    raise InvalidInput(f"the lab's setting `{name}` has no shell form{where}")
