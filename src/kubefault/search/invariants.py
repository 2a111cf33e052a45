"""What is true of a sound node whatever was done to it, as steps for `explore` and `sweep`."""

from collections.abc import Iterator, Sequence
from typing import Any

from kubefault.search.draft import Data


def node_works() -> Iterator[Data]:
    yield {"pod": {"name": "explored-latecomer", "wait": False}, "within": "4m"}
    yield _eventually("a-new-pod-starts", {"ready": "explored-latecomer"}, "4m")
    yield _eventually("node-is-ready", {"ready": "node/node1"}, "2m")


def pods_run(running: Sequence[Any]) -> Iterator[Data]:
    ready = [{"ready": pods} for pods in running]
    on_the_node = [{"copies": pods, "at_least": 1} for pods in running]
    # A container that was killed several times waits out its back-off, of up to 5 minutes.
    yield _eventually("ready-and-running", {"all": ready + on_the_node}, "6m")
    once = [{"copies": pods, "at_most": 1} for pods in running]
    yield {"check": "one-copy", "always": {"all": once}, "since": "step", "for": "2s"}


def pods_go() -> Iterator[Data]:
    kinds = "daemonsets,deployments,replicasets,statefulsets,jobs,pods"
    yield {"kubectl": f"delete {kinds} --all --wait=false"}
    yield _eventually("deleted-pods-go", {"gone": {"selector": "app"}}, "2m")
    # The kubelet collects dead containers once a minute.
    yield _eventually("nothing-is-left", {"leftovers": "none"}, "150s")


def _eventually(name: str, condition: Data, within: str) -> Data:
    """A trap may take the runtime or the node down for a part of the time."""
    return {"check": name, "eventually": condition, "within": within, "gaps": "allow"}
