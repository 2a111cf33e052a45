"""What does not hold says why its pods are not ready, and a wait that cannot succeed ends."""

import pytest
import yaml
from fake_lab import FakeCluster, FakeLab, FakeSnapshot, build_instead
from made_up import READY, check_of, current, find, item, listed, pod, seen
from recordings import FOLDER, altered

from kubefault.judge.history import Began, History, StepBegan, Trouble
from kubefault.judge.hopeless import is_hopeless
from kubefault.lab.spec import LabSpec
from kubefault.report.stored import StoredTest
from kubefault.scenario.model import Scenario
from kubefault.search.recorded_run import RecordedRun, job_of

NO_DNS = "dial tcp: lookup registry-1.docker.io on [::1]:53: read: connection refused"
NO_CLASS = "no persistent volumes available for this claim and no storage class is set"
SPEC = {"containers": [{"name": "main", "image": "nginx:1", "imagePullPolicy": "IfNotPresent"}]}
MENDED = {"containers": [{"name": "main", "image": "busybox"}]}
DEPLOYMENT = item(
    "Deployment",
    "web",
    spec={"selector": {"matchLabels": {"app": "web"}}, "template": {"spec": SPEC}},
    status={"observedGeneration": 1},
)


def began(provider="qemu", **settings):
    return Began(at=0, epoch=0, lab={"provider": provider, "os": "debian-13"}, settings=settings)


def unready(name="web", owner=None, spec=SPEC, container=None, **status):
    statuses = (
        [{"name": "main", "ready": False, "restartCount": 0, **container}] if container else []
    )
    not_ready = [{"type": "Ready", "status": "False"}]
    status = {"phase": "Pending", "conditions": not_ready, "containerStatuses": statuses} | status
    made = item("Pod", name, spec=spec, status=status)
    if owner:
        made["metadata"]["ownerReferences"] = [{"kind": "ReplicaSet", "name": owner, "uid": "rs"}]
    return made


def waiting(reason, message="", **more):
    return {"state": {"waiting": {"reason": reason, "message": message}}, **more}


def unpulled(name="web", why=NO_DNS, **keys):
    container = waiting("ErrImagePull", f'failed to pull and unpack image "nginx:1": {why}')
    return unready(name, container=container, **keys)


def unscheduled(message, **keys):
    return unready(
        conditions=[{"type": "PodScheduled", "status": "False", "message": message}], **keys
    )


def event(reason, message, kind="Pod", name="web", uid=None):
    about = {"kind": kind, "name": name, "namespace": "default", "uid": uid or f"{name}-uid"}
    about["fieldPath"] = "spec.containers{main}"
    return item("Event", reason, involvedObject=about, reason=reason, message=message)


def evidence(condition, *things, lab=None):
    kinds = {thing["kind"] for thing in things}
    entries = [e for kind in kinds for e in listed(*(t for t in things if t["kind"] == kind))]
    marks = [current(kind.lower()) for kind in kinds]
    return find(f"eventually: {condition}", lab or began(), *entries, *marks).evidence


CREATING = unready(container=waiting("ContainerCreating"))
CRASHED = {"restartCount": 3, "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}}
CLAIMING = unscheduled(
    "pod has unbound immediate PersistentVolumeClaims",
    spec=SPEC | {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]},
)


@pytest.mark.parametrize(
    ("things", "ending"),
    [
        ([unpulled()], "this guest has no network: add `images: [nginx:1]` to `lab:`"),
        ([unpulled(why="403 Forbidden")], "403 Forbidden"),
        ([unscheduled("1 Insufficient cpu.")], "cannot be scheduled: 1 Insufficient cpu."),
        ([unscheduled("1 Insufficient devices.lab/device.")], "`addons: [devices]` to `lab:`"),
        ([unscheduled("1 Insufficient nvidia.com/gpu.")], "the lab's own `devices.lab/device`"),
        (
            [CLAIMING, event("FailedBinding", NO_CLASS, "PersistentVolumeClaim", "data")],
            f"the claim data is not bound: {NO_CLASS}; add `addons: [storage]` to `lab:`",
        ),
        (
            [
                CLAIMING,
                event(
                    "ProvisioningFailed",
                    'storageclass.storage.k8s.io "gp3" not found',
                    "PersistentVolumeClaim",
                    "data",
                ),
            ],
            "give the claim `storageClassName: lab`",
        ),
        ([CREATING, event("FailedMount", "no secret")], "cannot start (FailedMount): no secret"),
        (
            [CREATING, event("FailedMount", "no secret"), event("Pulling", "Pulling nginx")],
            "still waits for an image: Pulling nginx",
        ),
        ([CREATING, event("FailedMount", "no secret", uid="namesake")], "in ContainerCreating"),
        (
            [unready(container=waiting("CrashLoopBackOff", **CRASHED))],
            "crash loop: its container main exited 137 (OOMKilled) and has been restarted 3 times",
        ),
        (
            [unready(container=waiting("CreateContainerConfigError", "no key"))],
            "cannot start its container main (CreateContainerConfigError): no key",
        ),
        (
            [unready(container={"state": {"running": {}}}), event("Unhealthy", "status 500")],
            "fails a probe of its container main: status 500",
        ),
        ([unready(reason="Evicted", message="low on disk")], "the status Evicted: low on disk"),
        ([unready(spec=SPEC | {"nodeName": "node1"})], "no status from the kubelet of node1"),
    ],
)
def test_a_pod_that_is_not_ready_says_why(things, ending):
    assert evidence("{ready: web}", *things).endswith(ending)


def test_a_deployment_is_followed_to_its_own_pods():
    own = [unpulled(f"web-5d8f-{end}", owner="web-5d8f") for end in "ab"]
    other = unready("web-api-7c-x", "web-api-7c", reason="Evicted")
    said = evidence("{ready: deployment/web}", DEPLOYMENT, *own, other)
    assert "0 of 1 replicas ready; pod/web-5d8f-a (like 1 more) " in said
    assert "Evicted" not in said


def test_a_controller_that_cannot_create_pods_says_why():
    failure = {"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate"}
    status = {"observedGeneration": 1, "conditions": [failure | {"message": "exceeded quota"}]}
    said = evidence("{ready: deployment/web}", DEPLOYMENT | {"status": status})
    assert said.endswith("deployment/web cannot create pods: exceeded quota")

    refused = event("FailedCreate", "forbidden", "ReplicaSet", "web-5d8f")
    created = event("SuccessfulCreate", "", "ReplicaSet", "web-5d8f")
    pods = "{ready: {selector: app=web}}"
    assert evidence(pods, refused).endswith("replicaset/web-5d8f cannot create pods: forbidden")
    assert "forbidden" not in evidence(pods, refused, created)


def test_what_the_lab_has_is_not_suggested():
    busy = unscheduled("1 Insufficient devices.lab/device.")
    assert "addons" not in evidence("{ready: web}", busy, lab=began(addons=["devices"]))
    assert "images" not in evidence("{ready: web}", unpulled(), lab=began("vagrant"))


def test_only_the_parts_that_failed_are_explained():
    said = evidence("{all: [{not: {ready: web}}, {ready: db}]}", unpulled(), unready("db"))
    assert said == "pod/db is not Ready"


def test_an_always_has_the_cause_of_its_breach():
    changes = seen(12, unready(reason="First")), seen(15, unready(reason="Later"))
    found = find("always: {ready: web}", *listed(pod()), *changes, current())
    assert found.evidence.endswith("has the status First")


@pytest.mark.parametrize(
    ("condition", "things", "more", "is_lost"),
    [
        ("{ready: web}", [unpulled()], [], True),
        ("{object: web, field: status.phase, is: Running}", [unpulled()], [], True),
        ("{all: [{ready: web}, {shell: w}]}", [unpulled()], [], True),
        ("{ready: deployment/web}", [DEPLOYMENT, unpulled(owner="web-1")], [], True),
        ("{any: [{ready: web}, {shell: w}]}", [unpulled()], [], False),
        ("{not: {ready: web}}", [unpulled()], [], False),
        ("{object: web, field: status.phase, is: Pending}", [unpulled()], [], False),
        ("{event: BackOff, object: web}", [unpulled()], [], False),
        ("{ready: web}", [unpulled(why="localhost:5000: connection refused")], [], False),
        ("{ready: web}", [unpulled(owner="web-1")], [], False),
        ("{ready: {selector: app=web}}", [unpulled(), unready("other")], [], False),
        ("{ready: web}", [unpulled(spec=MENDED)], [], False),
        ("{ready: web}", [unpulled()], [began(addons=["registry"])], False),
        ("{ready: web}", [unpulled()], [began(provision=["own.sh"])], False),
        ("{ready: web}", [unpulled()], [StepBegan(at=1, index=0, step={"shell": "ctr"})], False),
        ("{ready: web}", [unpulled()], [StepBegan(at=1, index=0, step={}, role="cause")], False),
    ],
)  # fmt: skip
def test_a_wait_is_hopeless_only_beyond_doubt(condition, things, more, is_lost):
    history = History([began(), *more, *(seen(2, thing) for thing in things)])
    assert is_hopeless(check_of(f"eventually: {condition}").condition, history, 5) is is_lost


def test_a_deployment_whose_image_has_been_changed_has_hope():
    mended = {"template": {"spec": MENDED}}
    things = DEPLOYMENT | {"spec": mended}, unpulled(owner="web-1")
    history = History([began(), *(seen(2, thing) for thing in things)])
    assert not is_hopeless(check_of("eventually: {ready: deployment/web}").condition, history, 5)


def test_a_real_pull_that_failed():
    history = History.load(FOLDER / "causes/no-network.jsonl.gz")
    condition = check_of(f"eventually: {{object: a, {READY}, is: true}}").condition
    assert not is_hopeless(condition, history, 30)  # its lab has a registry
    bare = altered(history, Began, to={"settings": {}})
    assert [is_hopeless(condition, bare, at) for at in (20, 30, 100)] == [False, True, True]


def test_a_hopeless_wait_ends_its_test_at_once(tmp_path, monkeypatch):
    def with_the_pod(snapshot):
        cluster = FakeCluster(snapshot._lab, {})
        cluster.api.put(unpulled())
        return cluster

    build_instead(monkeypatch, FakeLab())
    monkeypatch.setattr(FakeSnapshot, "_cluster", with_the_pod)
    steps = yaml.safe_load("[wait: {ready: web}, {check: c, always: {shell: w}, for: 1}]")
    (file := tmp_path / "web.yaml").touch()
    job = job_of(file, None, Scenario.model_validate({"summary": "s", "steps": steps}), LabSpec())
    run = RecordedRun(tmp_path / "reports")
    [trouble] = StoredTest(run.folder.path, run.conclude(job, 0)).trial().history.of(Trouble)
    assert "(wait: until pod/web is ready): gave up early" in trouble.message
    assert "`images: [nginx:1]`" in trouble.message
