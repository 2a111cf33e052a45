"""What sampling takes from the guest, and what one more clone takes from the host."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from benchmark.figures import Figure, mean_seconds_in_turns
from benchmark.memory import megabytes
from kubefault.judge.conditions import ShellCondition
from kubefault.judge.history import History
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.progress import stage
from kubefault.record.observer import Observer

# On every CPU, so that a sample finds none idle.
_WORK = "for _ in $(seq $(nproc)); do head -c 300M /dev/zero | sha256sum & done; wait"
_CLONE_AGE_SECONDS = 60


def figures() -> Iterator[Figure]:
    snapshot = LabSnapshot(LabSpec())
    with stage("the same work with and without sampling"):
        yield _sampling(snapshot)
    with stage("two clones of one snapshot"):
        yield _further_clone(snapshot)


def _sampling(snapshot: LabSnapshot) -> Figure:
    condition = ShellCondition(shell="test -d /proc")
    with snapshot.restore() as cluster:
        observer = Observer(cluster.nodes, cluster.api, History(), lambda installed: installed)

        def work() -> None:
            cluster.node().must(_WORK, seconds=600)

        def sampled_work() -> None:
            observer.processes.acquire()
            observer.start_sampling(condition)
            work()
            observer.stop_sampling(condition)
            observer.processes.release()

        sampled_work()  # the first run also pays for translating the guest's code
        sampled, plain = mean_seconds_in_turns(sampled_work, work, turns=6)
        observer.stop()
    return Figure("The guest's work while sampled", sampled, plain, "s", "unsampled", 1.1)


def _further_clone(snapshot: LabSnapshot) -> Figure:
    with snapshot.restore() as first, snapshot.restore():
        time.sleep(_CLONE_AGE_SECONDS)
        own = max(
            megabytes(Path(f"/proc/{pid}/smaps_rollup"), "Private_Clean", "Private_Dirty")
            for pid in Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
        )
        ram = int(first.node().must("free --mebi").split()[7])
    return Figure("Host memory for one more clone", own, ram, "MB", "of guest RAM", 1 / 3)
