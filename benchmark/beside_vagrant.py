"""A first cluster, an empty trial and reading a pod: ours, then by hand on the same guest."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from benchmark.by_hand import POD, READS, TRIALS
from benchmark.figures import Figure, seconds_each
from kubefault.guests.box import built_box
from kubefault.guests.debian import kernel_command_line
from kubefault.guests.payload import guest_and_payload
from kubefault.host.cache import cache_root
from kubefault.lab.cluster import Cluster
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.progress import stage
from kubefault.providers.qemu.accelerator import choose_accelerator
from kubefault.providers.qemu.media import media_for
from kubefault.record.api import PODS

_SPEC = LabSpec()


def figures() -> Iterator[Figure]:
    if os.geteuid() != 0:
        sys.exit("the baseline's libvirt networks need root; the other parts run without")
    cache_root().mkdir(parents=True, exist_ok=True)
    # Inside the real cache, which is known to have room.
    with (
        TemporaryDirectory(dir=cache_root()) as empty,
        patch.dict(os.environ, KUBEFAULT_CACHE=empty),
    ):
        guest = seconds_each(lambda: guest_and_payload(_SPEC.os, _SPEC.kubernetes))
        cluster = seconds_each(lambda: LabSnapshot(_SPEC))
        trial, read = _ours(LabSnapshot(_SPEC))
        by_hand = _by_hand(Path(empty))

    again = by_hand["provisioning"]
    yield Figure("An empty trial", trial, by_hand["trial"], "s", "with a Vagrant snapshot", 1 / 3)
    yield Figure("The same", trial, again, "s", "provisioning again", 1 / 60)
    yield Figure("Reading a pod's state", read, by_hand["read"], "s", "with kubectl", 1 / 20)
    yield Figure("First cluster, empty cache", guest + cluster, guest + again, "s", "by hand", 0.7)


def _ours(snapshot: LabSnapshot) -> tuple[float, float]:
    def empty_trial() -> None:
        with snapshot.restore() as cluster:
            cluster.node().must("true")
            _read_pod(cluster)

    with stage(f"{TRIALS} empty trials"):
        trial = seconds_each(empty_trial, TRIALS)
    with snapshot.restore() as cluster:
        _read_pod(cluster)
        return trial, seconds_each(lambda: _read_pod(cluster), READS)


def _read_pod(cluster: Cluster) -> None:
    cluster.api.get(PODS.path("kube-system", POD))


def _by_hand(scratch: Path) -> dict[str, float]:
    accelerator = choose_accelerator(_SPEC.accelerator, media_for(_SPEC.machines))
    box = built_box(_SPEC.os, _SPEC.kubernetes, kernel_command_line(accelerator, ()))
    settings = {
        "KUBEFAULT_ACCELERATOR": accelerator,
        "KUBEFAULT_BOX": "benchmark",
        "KUBEFAULT_BOX_URL": str(box),
        "KUBEFAULT_KUBERNETES": _SPEC.kubernetes,
        "VAGRANT_DOTFILE_PATH": str(scratch / "by-hand"),
    }
    times = scratch / "times.json"
    baseline = [sys.executable, "-m", "benchmark.by_hand", str(times)]
    with stage("the same by hand"), chdir(Path(__file__).parents[1]):
        subprocess.run(
            ["bash", "tools/with-libvirt.sh", *baseline],
            env=os.environ | settings,
            check=True,
            timeout=3600,
        )
    return dict(json.loads(times.read_text()))
