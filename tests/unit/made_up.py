"""Small objects and histories, for what no recording has. The window is from 10 to 20."""

import yaml
from pydantic import TypeAdapter

from kubefault.judge.history import History, ObjectSeen, Process, WatchCurrent, WatchState, Window
from kubefault.run.windows import finding_of
from kubefault.scenario.steps import Step

OPENED, UNTIL = 10, 20
READY = """field: 'status.conditions[?(@.type=="Ready")].status'"""

_STEP = TypeAdapter(Step)


def item(kind, name, **parts):
    metadata = {"name": name, "namespace": "default", "uid": f"{name}-uid", "generation": 1}
    return {"kind": kind, "metadata": metadata | {"labels": {"app": "web"}}, **parts}


def pod(name="web", *, phase="Running", ready=(True, True)):
    """With the containers `main` and `side`."""
    statuses = [
        {
            "name": container,
            "ready": is_ready,
            "restartCount": 0,
            "containerID": f"containerd://{name}-{container}",
            "state": {"running" if is_ready else "terminated": {}},
        }
        for container, is_ready in zip(("main", "side"), ready, strict=True)
    ]
    containers = [{"name": "main", "resources": {"limits": {"cpu": "500m"}}}, {"name": "side"}]
    conditions = [{"type": "Ready", "status": str(all(ready))}]
    status = {"phase": phase, "conditions": conditions, "containerStatuses": statuses}
    return item("Pod", name, spec={"containers": containers}, status=status)


def node(ready="True"):
    return item("Node", "node1", status={"conditions": [{"type": "Ready", "status": ready}]})


def deployment(**status):
    spec = {"selector": {"matchLabels": {"app": "web"}}}
    return item("Deployment", "dep", spec=spec, status={"observedGeneration": 1, **status})


def processes(*containers, of="web"):
    """The sandbox is the container with no name."""
    return [
        Process(
            pid=pid,
            parent=1,
            started=0,
            command="sleep",
            pod_uid=f"{of}-uid",
            container_id=f"{of}-{name}",
            container_name=name,
        )
        for pid, name in enumerate(containers, 100)
    ]


def seen(at, thing, *, deleted=False):
    return ObjectSeen(at=at, resource=thing["kind"].lower(), deleted=deleted, object=thing)


def watch(at, state, resource="pod"):
    return WatchState(at=at, resource=resource, state=state, detail="no answer" * (state == "lost"))


def listed(*things):
    return [*(seen(0, thing) for thing in things), watch(0, "listed", things[0]["kind"].lower())]


def current(resource="pod", at=UNTIL):
    return WatchCurrent(at=at, resource=resource, as_of=UNTIL)


def check_of(statement):
    limit = "within" if "eventually" in statement else "for"
    return _STEP.validate_python(yaml.safe_load(f"{{check: c, {statement}, {limit}: 10}}"))


def window(disturbed=None):
    return Window(opened=OPENED, reached=OPENED, until=UNTIL, baseline=OPENED, disturbed=disturbed)


def find(statement, *entries, disturbed=None):
    """The entries arrive in the order given, as they do in a run."""
    history = History()
    history.add(*entries)
    return finding_of(check_of(statement), history, window(disturbed))
