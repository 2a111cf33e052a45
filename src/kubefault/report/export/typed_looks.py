"""The commands with which a maintainer sees for themselves what a condition is about."""

from collections.abc import Mapping

from kubefault.judge import conditions
from kubefault.judge.conditions import BaseCondition
from kubefault.judge.paths import without_role
from kubefault.judge.probes import FileIs, Metric, Mounted, UnitState
from kubefault.node.layout import Layout
from kubefault.report.export.bash import command
from kubefault.report.export.names import FIRST_NODE
from kubefault.report.export.typed_faults import kubectl_words, short_unit

_METRICS = {"kubelet": "", "cadvisor": "/cadvisor", "resource": "/resource", "probes": "/probes"}


def looks_at(condition: BaseCondition, layout: Layout, clients: Mapping[str, str]) -> str:
    """A line for each part that one command shows. `clients` has the files of each traffic."""
    lines = []
    for leaf in condition.leaves():
        node = getattr(leaf, "node", FIRST_NODE)
        if line := _in_the_api(leaf):
            lines.append(line)
        elif line := _on_a_node(leaf, layout, clients):
            lines.append(f"# on {node}\n" * (node != FIRST_NODE) + line)
    return "\n".join(dict.fromkeys(lines))


def wait_for(condition: BaseCondition) -> str:
    """One that returns when it is true, where kubectl has one."""
    if not isinstance(condition, conditions.Ready):
        return ""
    if condition.ready.kind in ("daemonset", "deployment", "statefulset"):
        return command("kubectl", "rollout", "status", *kubectl_words(condition.ready))
    if condition.ready.kind in ("node", "pod"):
        return command("kubectl", "wait", "--for=condition=Ready", *kubectl_words(condition.ready))
    return ""


def _in_the_api(leaf: BaseCondition) -> str:
    match leaf:
        case conditions.ObjectIs(field=str(field)):
            items = ".items[*]" * (not leaf.object.name)
            path = f"jsonpath={{{items}.{field.removeprefix('.')}}}"
            return command("kubectl", "get", *kubectl_words(leaf.object), "-o", path)
        case conditions.ObjectIs(object=it) | conditions.Gone(gone=it) | conditions.Ready(ready=it):
            return command("kubectl", "get", *kubectl_words(it))
        case conditions.Event():
            return f"kubectl get events -A | {command('grep', '-P', '--', leaf.event)}"
        case conditions.Logs():
            which = ["-c", leaf.container] if leaf.container else ["--all-containers"]
            logs = command("kubectl", "logs", *kubectl_words(leaf.pod)[1:], *which, "--tail=-1")
            return f"{logs} | {command('grep', '-P', '--', leaf.logs)}"
        case Metric() if leaf.of in _METRICS:
            path = f"/api/v1/nodes/{leaf.node}/proxy/metrics{_METRICS[leaf.of]}"
            return f"kubectl get --raw {path} | {command('grep', f'^{leaf.metric}')}"
    return ""


def _on_a_node(leaf: BaseCondition, layout: Layout, clients: Mapping[str, str]) -> str:
    match leaf:
        case conditions.ShellCondition():
            return leaf.shell.strip()
        case conditions.Journal():
            which = ["-k"] if leaf.unit == "kernel" else ["-u", short_unit(leaf.unit, layout)]
            return f"{command('journalctl', *which)} | {command('grep', '-P', '--', leaf.journal)}"
        case conditions.Restarts():
            unit = short_unit(leaf.unit, layout)
            return f"{command('journalctl', '-u', unit)} | grep 'systemd.*Started'"
        case UnitState():
            return command("systemctl", "is-active", short_unit(leaf.unit, layout))
        case conditions.Copies() | conditions.SameContainers():
            return command("systemd-cgls", "--no-pager", layout.pods_cgroup)
        case conditions.Leftovers(kind="mount"):
            return f"findmnt -l | {command('grep', '-F', layout.kubelet_root)}"
        case conditions.Requests() if leaf.requests in clients:
            return command("cat", clients[leaf.requests])
        case FileIs(file=str(path)):
            return command("cat", without_role(path, layout.environment))
        case Mounted(mounted=str(path)):
            return command("findmnt", without_role(path, layout.environment))
    return ""
