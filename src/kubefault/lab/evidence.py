"""What is copied off a node before it is destroyed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kubefault.errors import KubefaultError, LabError
from kubefault.lab.cluster import Cluster
from kubefault.node.node import Node

_COMMANDS = {
    "journal.log": 'journalctl -q --no-hostname -o short-precise --since "@$SINCE"',
    "processes.txt": "ps -ww -N --ppid 2 -p 2 -o pid,ppid,stat,etimes,label,cgroup:160,args",
    "containers.log": "tail -n 100 /var/log/pods/*/*/*.log",
}
_LAST_LINES = 'journalctl -q -n 15 -o cat -u "$KUBELET_UNIT"; tail -n 4 /var/log/pods/*/*/*.log'


@contextmanager
def showing_logs_on_error(node: Node) -> Iterator[None]:
    """A node that fails while it is being built has no run folder, so its logs go in the error."""
    try:
        yield
    except KubefaultError as error:
        logs = ""
        with suppress(LabError):
            logs = node.run(_LAST_LINES, seconds=30).stdout
        raise LabError(f"{error}\nThe kubelet's and the pods' logs ended with:\n{logs}") from error


def gather_logs(cluster: Cluster, since_epoch: float, folder: Path, *, for_upstream: bool) -> None:
    """Never raises for a node that is past answering: that must not hide the first error."""
    for node in cluster.nodes.values():
        (folder / node.name).mkdir(exist_ok=True)
        console = cluster.machines[node.name].console()
        (folder / node.name / "console.log").write_text(console, "utf-8")
        with suppress(LabError):
            for name, command in _COMMANDS.items():
                result = node.run(command, seconds=30, env={"SINCE": str(int(since_epoch))})
                (folder / node.name / name).write_text(result.stdout + result.stderr, "utf-8")
            for name, content in (cluster.distro.reports(node) if for_upstream else {}).items():
                (folder / node.name / name).write_bytes(content)
