"""The baseline: python-vagrant, libvirt and testinfra, with kubectl over SSH.

Run beside a libvirtd as `python -m benchmark.by_hand FILE`, with lab/Vagrantfile's settings in the
environment. It writes the seconds of one trial to the file.
"""

import json
import sys
from pathlib import Path
from tempfile import NamedTemporaryFile

import testinfra.backend
import testinfra.host
import vagrant

from benchmark.figures import seconds_each

_TRIALS = 3
POD = "etcd-node1"


class HandMadeLab:
    def __init__(self, ssh_config: Path) -> None:
        self.vagrant = vagrant.Vagrant(Path(__file__).parents[1] / "lab", quiet_stderr=False)
        self._ssh_config = ssh_config

    def provision(self) -> None:
        self.vagrant.destroy()
        self.vagrant.up()
        self._ssh_config.write_text(self.vagrant.ssh_config())
        self._log_in()
        self._host.check_output("kubectl wait --for=condition=Ready --timeout=5m node/node1")
        self._use()

    def trial_from_snapshot(self) -> None:
        self.vagrant.snapshot_restore("ready")
        self._log_in()
        self._use()

    def _use(self) -> None:
        self._host.check_output("true")
        json.loads(self._host.check_output(f"kubectl get pod -n kube-system {POD} -o json"))

    def _log_in(self) -> None:
        # Not through `get_host`, whose cached connection would be dead after a restore.
        backend = testinfra.backend.get_backend(
            "paramiko://node1", ssh_config=str(self._ssh_config), sudo=True
        )
        self._host = testinfra.host.Host(backend)


def measure(lab: HandMadeLab) -> float:
    try:
        lab.provision()
        lab.vagrant.snapshot_save("ready")
        return seconds_each(lab.trial_from_snapshot, _TRIALS)
    finally:
        lab.vagrant.destroy()


if __name__ == "__main__":
    with NamedTemporaryFile() as config:
        Path(sys.argv[1]).write_text(str(measure(HandMadeLab(Path(config.name)))))
