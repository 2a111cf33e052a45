"""The node's own account of what runs in pods, whatever the runtime and the API believe."""

import re
from collections.abc import Iterable
from pathlib import Path

from kubefault.judge.history import Process

PROGRAM = Path(__file__).with_suffix(".pl").read_text()
# On stdin, where no scenario's `pgrep -f` finds it.
SCRIPT = f"perl <<'PERL'\n{PROGRAM}PERL\n"

CONTAINER_ID = re.compile(r"[0-9a-f]{64}")
_POD_UID = re.compile(r"pod([0-9a-f]{8}(?:[-_]?[0-9a-f]{4}){4}[0-9a-f]{8})")
_LONGEST_COMMAND = 120


def pod_uid_in(cgroup: str) -> str:
    found = _POD_UID.search(cgroup)
    return found[1].replace("_", "-") if found else ""


def parse_processes(output: str, known_names: dict[str, str]) -> list[Process]:
    """`known_names` gains each container's name, by ID, since a container can lose the mount that
    gives it. One whose root folder is emptied does, and runs on."""
    rows = [line.split("\t", 4)[1:] for line in output.split("\n") if line.startswith("process\t")]
    found = [process for row in rows if (process := _process(*row))]
    known_names |= container_names(found)
    return [
        process.model_copy(update={"container_name": known_names[process.container_id]})
        if process.container_id in known_names and not (process.container_name or process.is_shim)
        else process
        for process in found
    ]


def container_names(processes: Iterable[Process]) -> dict[str, str]:
    return {
        p.container_id: p.container_name for p in processes if p.container_id and p.container_name
    }


def _process(cgroup: str, container_name: str, stat: str, command: str) -> Process | None:
    identity, _, rest = stat.rpartition(") ")
    fields = rest.split()
    if fields[0] in "ZX":
        return None
    pod_uid = pod_uid_in(cgroup)
    is_shim = "/kubepods" not in cgroup  # nothing else is listed from outside the pods' cgroup
    container = CONTAINER_ID.search(command if is_shim else cgroup)
    return Process(
        pid=int(identity.split()[0]),
        parent=int(fields[1]),
        started=int(fields[19]),
        command=command.split(" ")[0] if is_shim else command[:_LONGEST_COMMAND].strip(),
        is_shim=is_shim,
        pod_uid=pod_uid,
        container_id=container[0] if container else "",
        container_name=container_name,
    )
