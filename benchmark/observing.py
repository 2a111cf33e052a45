"""How much slower the guest works while it is observed."""

from collections.abc import Iterator

from benchmark.figures import Figure, mean_seconds_in_turns
from kubefault.judge.conditions import ShellCondition
from kubefault.judge.history import History
from kubefault.lab.snapshot import LabSnapshot
from kubefault.lab.spec import LabSpec
from kubefault.record.observer import Observer

# On every CPU, so that a sample finds none idle.
_WORK = "for _ in $(seq $(nproc)); do head -c 100M /dev/zero | sha256sum & done; wait"


def figures() -> Iterator[Figure]:
    condition = ShellCondition(shell="test -d /proc")
    with LabSnapshot(LabSpec()).restore() as cluster:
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
        sampled, plain = mean_seconds_in_turns(sampled_work, work, turns=2)
        observer.stop()
    yield Figure("The guest's work while observed", sampled, plain, "s", "unobserved", 1.1)
