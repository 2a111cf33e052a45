"""An empty trial: ours, then by hand on the same guest."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark.by_hand import POD
from benchmark.figures import CannotMeasure, Figure, seconds_each
from kubefault.guests.box import built_box
from kubefault.guests.debian import kernel_command_line
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.progress import stage
from kubefault.providers.qemu.accelerator import choose_accelerator
from kubefault.providers.qemu.media import media_for
from kubefault.record.api import PODS

_SPEC = LabSpec()
_TRIALS = 5


def figures() -> Iterator[Figure]:
    if os.geteuid() != 0:
        raise CannotMeasure("Vagrant's libvirt networks need root; the other parts run without")
    ours = _ours(LabSnapshot(_SPEC))
    with TemporaryDirectory() as scratch:
        by_hand = _by_hand(Path(scratch))
    yield Figure("An empty trial", ours, by_hand, "s", "with a Vagrant snapshot", 0.1)


def _ours(snapshot: LabSnapshot) -> float:
    def empty_trial() -> None:
        with snapshot.restore() as cluster:
            cluster.node().must("true")
            cluster.api.get(PODS.path("kube-system", POD))

    with stage(f"{_TRIALS} empty trials"):
        return seconds_each(empty_trial, _TRIALS)


def _by_hand(scratch: Path) -> float:
    accelerator = choose_accelerator(_SPEC.accelerator, media_for(_SPEC.machines))
    box = built_box(_SPEC.os, _SPEC.kubernetes, kernel_command_line(accelerator, ()))
    settings = {
        "KUBEFAULT_ACCELERATOR": accelerator,
        "KUBEFAULT_BOX": "benchmark",
        "KUBEFAULT_BOX_URL": str(box),
        "KUBEFAULT_KUBERNETES": _SPEC.kubernetes,
        "VAGRANT_DOTFILE_PATH": str(scratch / "by-hand"),
    }
    seconds = scratch / "seconds"
    baseline = [sys.executable, "-m", "benchmark.by_hand", str(seconds)]
    with stage("the same by hand"), chdir(Path(__file__).parents[1]):
        subprocess.run(
            ["bash", "tools/with-libvirt.sh", *baseline],
            env=os.environ | settings,
            check=True,
            timeout=1800,
        )
    return float(seconds.read_text())
