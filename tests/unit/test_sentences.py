"""Conditions and steps, put into words."""

import pytest
import yaml
from pydantic import TypeAdapter

from kubefault.judge.conditions import CONDITION_KINDS, Condition, Not
from kubefault.scenario.steps import Step

# A condition, its sentence, and that of its denial.
SENTENCES = """
{object: web}: [pod/web exists, pod/web does not exist]
{object: web, field: spec.nodeName}: [pod/web has spec.nodeName, pod/web has no spec.nodeName]
{object: {selector: a=b, namespace: shop}, count: 2, field: status.phase, is: Running}:
  - status.phase of pod with a=b in shop (2 of them) is Running
  - status.phase of pod with a=b in shop (2 of them) is not Running
{gone: web}: [pod/web is gone, pod/web is not gone]
{ready: job/a}: [job/a is ready, job/a is not ready]
{shell: uptime, node: node2}: ["`uptime` on node2 succeeds", "`uptime` on node2 fails"]
{shell: w, at_least: 0, at_most: 64Mi, matches: "0$"}:
  - the output of `w` is at least 0 and at most 67108864 and matches '0$'
  - the output of `w` is not at least 0 and at most 67108864 or does not match '0$'
{journal: oops, at_least: 2}:
  [kubelet logs 'oops' at least twice, kubelet does not log 'oops' at least twice]
{unit: runtime, restarts: 0}: [runtime is not started, runtime is started]
{unit: a, restarts: {at_least: 2, at_most: 3}}:
  [a is started 2 to 3 times, a is not started 2 to 3 times]
{unit: a, state: failed}: [a is failed, a is not failed]
{logs: up, pod: web}: [pod/web logs 'up', pod/web does not log 'up']
{file: /a, is: ""}: [the content of /a is empty, the content of /a is not empty]
{file: {pod: web}}: [the folder of pod/web exists, the folder of pod/web does not exist]
{mounted: /a}: [/a is a mount point, /a is not a mount point]
{metric: up, of: runtime}:
  [the metric up of runtime has a series, the metric up of runtime has no series]
{event: Pulled, object: web}: [pod/web has an event 'Pulled', pod/web has no event 'Pulled']
{same_containers: web}: [pod/web keeps its containers, pod/web does not keep its containers]
{copies: web, is: 1}:
  - the number of running copies of pod/web is 1
  - the number of running copies of pod/web is not 1
{leftovers: none, kind: mount}: [no mount is left behind, some mount is left behind]
{requests: shop, failed: 0, outage: 5s}:
  - no request of shop fails and shop has no outage of over 5 s
  - a request of shop fails or shop has an outage of over 5 s
{struck: trap}: [trap has struck, trap has not struck]
{not: {gone: a}}: [pod/a is not gone, pod/a is gone]
{any: [{gone: a}, {gone: b}]}:
  ["pod/a is gone, or pod/b is gone", "pod/a is not gone, and pod/b is not gone"]
{all: [{gone: a}, {any: [{gone: b}, {gone: c}]}]}:
  - pod/a is gone, and (pod/b is gone, or pod/c is gone)
  - pod/a is not gone, or (pod/b is not gone, and pod/c is not gone)
"""
ROWS = [
    (
        TypeAdapter(Condition).validate_python(yaml.safe_load(yaml.serialize(condition))),
        [sentence.value for sentence in sentences.value],
    )
    for condition, sentences in yaml.compose(SENTENCES).value
]


def step(text):
    return TypeAdapter(Step).validate_python(yaml.safe_load(text))


@pytest.mark.parametrize(("condition", "sentences"), ROWS)
def test_a_condition_and_its_denial_are_sentences(condition, sentences):
    assert [str(condition), str(Not(not_=condition))] == sentences


def test_every_kind_has_one():
    assert {type(condition) for condition, _ in ROWS} == set(CONDITION_KINDS.values())


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("{fault: kill-process, process: shim, pod: web}", "kill-process shim of pod/web"),
        ("{fault: deny-signals, pod: web, peer: libvirtd}", "deny-signals pod/web"),
        ("{fault: delete-pod, pod: web}", "delete-pod pod/web"),
        ("{fault: remove-file, file: /etc/hosts}", "remove-file /etc/hosts"),
        ("{fault: reboot, node: node2}", "reboot on node2"),
        ("{fault: stop-service, unit: kubelet, name: outage}", "outage"),
        (
            "{fault: stop-service, unit: runtime, when: {journal: up}}",
            "stop-service runtime, when kubelet logs 'up'",
        ),
    ],
)
def test_a_fault_says_what_it_is_aimed_at(text, label):
    assert step(text).label == f"fault: {label}"


def test_a_control_knows_a_fault_whose_pod_has_another_name():
    first, second = (step(f"{{fault: delete-pod, pod: web-{end}}}") for end in ("a1", "b2"))
    assert first.title == second.title


def test_a_wait_with_a_script_of_many_lines_has_a_title_of_one():
    assert step('wait: {shell: "sync\\nuptime"}').title == "wait: until `sync uptime` succeeds"
