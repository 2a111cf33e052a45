"""Histories store steps in their plain form, so that form must read back as the same step."""

import json

import pytest
import yaml
from pydantic import TypeAdapter

from kubefault.scenario.steps import Step

parse = TypeAdapter(Step).validate_python


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("shell: sync", 240),
        ("{wait: {gone: web}, within: 10s}", 20),
        ("fault: snap-refresh", 1200),
        ("{fault: snap-refresh, within: 2m}", 240),
        ("{check: goes, eventually: {gone: web}, within: 10s}", 10),
        ("{check: stays, always: {same_containers: web}, for: 10s}", 10),
    ],
)
def test_a_guest_half_as_fast_has_twice_the_time_for_all_but_a_check(text, seconds):
    assert parse(yaml.safe_load(text)).allowing_for(2).seconds == seconds


@pytest.mark.parametrize(
    "text",
    [
        "pod: {name: web, run: sleep 5, node: node2, spec: {hostPID: true}, wait: false}",
        "apply: {apiVersion: v1, kind: Namespace, metadata: {name: other}}",
        "file: {to: /opt/driver, content: sync, executable: true}",
        "kubectl: annotate pod web 'note=two words'",
        "{shell: sync, name: flush, node: node2, control: false, within: 1m30s}",
        "{wait: {gone: {name: web, namespace: other}}, since: step}",
        "wait: {object: {kind: job, selector: {app: web}, count: 2}}",
        "wait: {object: pod/web, field: spec.hostPID, is: false}",
        "wait: {object: pod/web, field: spec.nodeName, is: 'false'}",
        "wait: {any: [{not: {copies: web, at_most: 0}}, {event: Killing, object: web}]}",
        "wait: {all: [{leftovers: none, kind: mount, pod: web}, {journal: oops, unit: kernel}]}",
        "{fault: restart-service, unit: runtime, kill_mode: none, name: bounce, setup: true}",
        "{fault: snap-refresh, wait: false}",
        "{fault: deny-signals, pod: web, signals: kill, rule: omit}",
        "{fault: remove-controller, level: pod, pod: {selector: app=web}, period: 2s}",
        "{fault: unload-profile, profile: web}",
        "{fault: shell, run: touch /x, landed: test -e /x, undo: rm /x}",
        "undo: all",
        "{check: c, always: {same_containers: web}, for: 500ms, since: start}",
        "{check: c, never: {gone: web}, for: 1m, gaps: allow, control: {object: web}}",
        "{check: c, eventually: {shell: w, matches: up}, within: 1m, stable_for: 5s}",
    ],
)
def test_a_step_survives_the_trip_through_json(text):
    step = parse(yaml.safe_load(text))
    assert parse(json.loads(json.dumps(step.plain()))) == step


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("pod: {name: web}", "pod: web"),
        ("kubectl: get pods", "kubectl: get pods"),
        ('shell: "sync\\nuptime"', "shell: sync ..."),
        ("{shell: sync, name: flush}", "shell: flush"),
        ("{fault: deny-signals, pod: web}", "fault: deny-signals"),
        ("wait: {gone: web}", "wait: until pod/web is gone"),
        ("{wait: {gone: web}, name: cleared}", "wait: cleared"),
        ("{fault: restart-service, unit: kubelet}", "fault: restart-service kubelet"),
        ("apply: {apiVersion: v1, kind: Pod, metadata: {name: web}}", "apply: Pod/web"),
    ],
)
def test_a_step_has_a_title_of_one_line(text, title):
    assert parse(yaml.safe_load(text)).title == title


@pytest.mark.parametrize(
    ("comparison", "text", "truth"),
    [
        ({"is": "Running"}, "Running", True),
        ({"is": "Running"}, "running", None),
        ({"is": True}, "True", True),
        ({"is": False}, "true", False),
        ({"is": 0}, "0", True),
        ({"is": ""}, "anything", False),
        ({"matches": "Kill|Evict"}, "was Evicted", True),
        ({"at_least": 2, "at_most": 10}, "10", True),
        ({"at_least": 2, "at_most": 10}, "1", False),
        ({"at_most": 0}, "1", False),
        ({"at_least": 2}, "many", None),
        ({"matches": "^1", "at_least": 20}, "15", False),
    ],
)
def test_every_comparison_given_must_pass(comparison, text, truth):
    assert parse({"wait": {"shell": "w", **comparison}}).wait.compare(text, "")[0] is truth
