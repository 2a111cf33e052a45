"""Values compare by type, element by element. What could never have matched is unknown."""

import pytest
from made_up import READY, current, deployment, find, listed, pod, seen

from kubefault.judge.conditions import ShellCondition
from kubefault.judge.history import FieldRefused, FieldTyped

DUO = pod(ready=(False, True))
STATUSES = "status.containerStatuses"


@pytest.mark.parametrize(
    ("value", "comparison", "truth"),
    [
        ("500m", {"is": 0.5}, True),
        ("500m", {"is": 5}, False),
        ("1Gi", {"is": "1024Mi"}, True),
        ("1G", {"is": "1Gi"}, False),
        ("1e3", {"is": "1k"}, True),
        ("64Mi", {"at_least": "64M", "at_most": "1Gi"}, True),
        ("100m", {"at_least": 1}, False),
        ("Running", {"at_least": 1}, None),
        (3, {"is": "3.0"}, True),
        (3, {"is": "three"}, None),
        (1, {"is": True}, None),
        (False, {"is": "no"}, True),
        (False, {"is": True}, False),
        (False, {"is": 0}, None),
        ("True", {"is": True}, True),
        ("Unknown", {"is": False}, False),
        ("no", {"is": "no"}, True),
        ("yes", {"is": "no"}, False),
        ("no", {"is": False}, None),
        ("Running", {"is": "running"}, None),
        ("1.30", {"is": "1.3"}, None),
        ("755", {"is": "0755"}, None),
        (["a"], {"is": "a"}, None),
        ({"a": 1}, {"is": '{"a":1}'}, True),
        (10, {"matches": "^1", "at_most": 9}, False),
    ],
)
def test_a_value_is_compared_by_what_it_means(value, comparison, truth):
    assert (
        ShellCondition.model_validate({"shell": "-", **comparison}).compare(value, "")[0] is truth
    )


@pytest.mark.parametrize(
    ("field", "comparison", "always", "never"),
    [
        (f"{STATUSES}[*].ready", "is: false", "violated", "violated"),
        (f"{STATUSES}[*].restartCount", "is: 0", "held", "violated"),
        (f"{STATUSES}[*].restartCount", "at_least: 1", "violated", "held"),
        (f'{STATUSES}[?(@.name=="side")].ready', "is: true", "held", "violated"),
        (f"{STATUSES}[*].state.running", "", "violated", "violated"),
        ("spec.containers[0].resources.limits.cpu", "is: 0.5", "held", "violated"),
        ('status.conditions[?(@.type=="DisruptionTarget")].status', "is: true", "violated", "held"),
        (f"{STATUSES}[0].state.waiting.reason", "is: CrashLoopBackOff", "violated", "held"),
    ],
)
def test_always_asks_for_every_element_and_never_for_none(field, comparison, always, never):
    condition = f"{{object: web, field: '{field}', {comparison}}}"
    verdicts = [find(f"{w}: {condition}", *listed(DUO), current()) for w in ("always", "never")]
    assert [finding.verdict for finding in verdicts] == [always, never]


@pytest.mark.parametrize("word", ["always", "never", "eventually"])
@pytest.mark.parametrize(
    ("field", "wanted", "why"),
    [
        (f'{STATUSES}[?(@.name=="duo")].ready', "false", "has no 'duo'"),
        (f"{STATUSES}[2].ready", "false", "no such element"),
        ('status.conditions[?(@.type=="ready")].status', "false", "Ready"),
        ('status.conditions[?(@.type=="Raedy")].status', "false", "did you mean 'Ready'"),
        ('status.conditions[?(@.type=="Ready")].status', "Ready", "status of a condition"),
        ("status.phase", "CrashLoopBackOff", "unknown phase"),
    ],
)
def test_what_could_never_have_matched_is_unknown(word, field, wanted, why):
    statement = f"{word}: {{object: web, field: '{field}', is: {wanted}}}"
    finding = find(statement, *listed(DUO), current())
    assert finding.verdict == "unknown"
    assert why in finding.evidence


@pytest.mark.parametrize("field", [READY, f"""field: '{STATUSES}[?(@.name=="side")].ready'"""])
def test_a_status_that_has_not_come_yet_is_an_honest_absence(field):
    pending = pod() | {"status": {"phase": "Pending"}}
    statement = f"eventually: {{object: web, {field}, is: true}}"
    assert find(statement, *listed(pending), current()).verdict == "violated"


NEVER_ZERO = "never: {object: deployment/dep, field: status.readyReplicas, is: 0}"


def test_an_omitted_number_is_zero_once_any_version_has_shown_its_type():
    later = seen(15, deployment(readyReplicas=1))
    finding = find(NEVER_ZERO, *listed(deployment()), later, current("deployment"))
    assert finding.verdict == "violated"
    assert "= 0, by omission" in finding.evidence


def test_otherwise_only_the_schema_can_tell():
    entries = *listed(deployment()), current("deployment")
    typed = FieldTyped(at=21, resource="deployment", field="status.readyReplicas", type="number")
    assert find(NEVER_ZERO, *entries).verdict == "unknown"
    assert find(NEVER_ZERO, *entries, typed).verdict == "violated"


@pytest.mark.parametrize(
    ("field", "verdict"),
    [("spec.hostNetwork", "held"), ("spec.securityContext.runAsNonRoot", "violated")],
)
def test_an_omitted_boolean_is_false_only_if_its_parent_exists(field, verdict):
    typed = FieldTyped(at=1, resource="pod", field=field, type="boolean")
    statement = f"always: {{object: web, field: {field}, is: false}}"
    assert find(statement, *listed(DUO), typed, current()).verdict == verdict


@pytest.mark.parametrize(
    ("field", "verdict"),
    [
        ('status.conditions[?(@.status=="Flase")]', "unknown"),
        ('status.conditions[?(@.status=="False")]', "held"),
        ('status.containerStatuses[?(@.restartCount>"one")]', "unknown"),
        ("status.containerStatuses[?(@.restartCount>1)]", "held"),
    ],
)
def test_a_filter_whose_value_could_never_match_is_unknown(field, verdict):
    statement = f"never: {{object: web, field: '{field}'}}"
    assert find(statement, *listed(pod()), current()).verdict == verdict


def test_a_misspelt_subject_that_admits_every_element_is_left_to_the_schema():
    field = f"{STATUSES}[?(@.raedy==false)]"
    refused = FieldRefused(at=21, resource="pod", field=field, why="unknown field 'raedy'")
    finding = find(f"never: {{object: web, field: '{field}'}}", *listed(pod()), current(), refused)
    assert (finding.verdict, "unknown field" in finding.evidence) == ("unknown", True)
