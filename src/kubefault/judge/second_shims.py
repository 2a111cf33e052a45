"""A flaw that a slow guest can have before any fault: a pod with two shims.

A container joins its pod's shim only if it connects within 100 ms. Otherwise it starts another,
which takes over the socket, and containerd kills the pod's sandbox when it next starts.
"""

from kubefault.judge.history import FaultBegan, History, Process, ProcessesSeen, StepBegan, Trouble


def second_shim_before_any_fault(history: History) -> Trouble | None:
    """One that came with the snapshot is left out, for no other attempt would be free of it."""
    faults = [fault.at for fault in history.of(FaultBegan) if not fault.setup]
    others = [step.at for step in history.of(StepBegan) if step.role]
    first_fault = min(faults + others, default=0)
    at_the_start: dict[str, set[int]] = {}
    for seen in history.of(ProcessesSeen):
        if seen.at < first_fault and not seen.error:
            shims = _second_shims(seen.processes)
            if new := shims - at_the_start.setdefault(seen.node, shims):
                message = (
                    f"before any fault, containerd gave a pod on {seen.node} a second shim "
                    f"(pid {min(new)}), as it does on a slow guest; that can kill the pod's sandbox"
                )
                return Trouble(at=seen.at, source="lab", message=message)
    return None


def _second_shims(processes: list[Process]) -> set[int]:
    """A shim has the ID of the container that started it, which should be a sandbox."""
    workloads = {process.container_id for process in processes if process.container_name}
    return {p.pid for p in processes if p.is_shim and p.container_id in workloads}
