"""What is copied off a node before it is destroyed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from kubefault.errors import KubefaultError, LabError
from kubefault.lab.cluster import Cluster
from kubefault.node.node import Node

_COMMANDS = {
    "journal.log": 'journalctl -q --utc --no-hostname -o short-precise --since "@$SINCE"',
    "processes.txt": "ps -ww -N --ppid 2 -p 2 -o pid,ppid,stat,etimes,label,cgroup:160,args",
    "containers.log": Path(__file__).with_name("container-logs.sh").read_text(),
}
_CONTAINER_LOGS = {"POD_LOGS": "/var/log/pods", "MOST_BYTES": str(2_000_000)}
_GATHERING_SECONDS = 30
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
                text = _gathered(node, command, since_epoch)
                (folder / node.name / name).write_text(text, "utf-8")
            for name, content in (cluster.distro.reports(node) if for_upstream else {}).items():
                (folder / node.name / name).write_bytes(content)


def _gathered(node: Node, command: str, since_epoch: float) -> str:
    env = {"SINCE": str(int(since_epoch)), **_CONTAINER_LOGS}
    result = node.run(command, seconds=_GATHERING_SECONDS, env=env)
    cut = f"\n[kubefault: cut; the node did not send the rest within {_GATHERING_SECONDS} s]\n"
    return result.stdout + result.stderr + cut * result.timed_out
