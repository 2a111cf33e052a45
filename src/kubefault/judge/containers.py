"""Containers and copies of pods, as a node's processes show them."""

from collections import defaultdict

from kubefault.judge.history import Process


def leaders(processes: list[Process]) -> list[Process]:
    """The first process of each container. Its children come and go; it does not."""
    first: dict[str, Process] = {}
    for process in sorted(processes, key=lambda p: (p.started, p.pid)):
        if process.container_id and not process.is_shim:
            first.setdefault(process.container_id, process)
    return list(first.values())


def copies_in(processes: list[Process]) -> list[Process]:
    """One process a copy. A pod runs as many times as its most numerous container does."""
    by_pod: dict[str, dict[str, list[Process]]] = defaultdict(lambda: defaultdict(list))
    for process in leaders(processes):
        if process.container_name:
            by_pod[process.pod_uid][process.container_name].append(process)
    return [p for containers in by_pod.values() for p in max(containers.values(), key=len)]


def changes_in_words(lost: list[Process], gained: list[Process]) -> str:
    """As in `lost its sandbox, and got a new container main`."""
    old, new = ([(p.pod_uid, _role_of(p)) for p in each] for each in (lost, gained))
    changes = {
        "lost its": [role for pod, role in old if (pod, role) not in new],
        "got a new": [role for pod, role in new if (pod, role) in old],
        "gained a": [role for pod, role in new if (pod, role) not in old],
    }
    said = {verb: " and ".join(dict.fromkeys(roles)) for verb, roles in changes.items() if roles}
    return ", and ".join(f"{verb} {roles}" for verb, roles in said.items())


def _role_of(leader: Process) -> str:
    return f"container {leader.container_name}" if leader.container_name else "sandbox"
