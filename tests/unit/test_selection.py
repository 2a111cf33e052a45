"""Naming API objects."""

import pytest
from pydantic import ValidationError

from kubefault.judge.selection import Selection, uid_on_node

POD = {"metadata": {"name": "web", "namespace": "default", "labels": {"app": "web", "on": "true"}}}


@pytest.mark.parametrize("written", ["web", "pod/web", "Pods/web", "po/web", {"name": "pod/web"}])
def test_a_pod_may_be_named_in_several_ways(written):
    assert Selection.model_validate(written) == Selection(kind="pod", name="web")


@pytest.mark.parametrize(
    ("written", "covered"),
    [
        ("web", True),
        ("we", False),
        ({"name": "web", "namespace": "kube-system"}, False),
        ({"selector": "app=web"}, True),
        ({"selector": "app == web, tier!=db"}, True),
        ({"selector": "app=web,tier=db"}, False),
        ({"selector": "app!=web"}, False),
        ({"selector": "app,!tier"}, True),
        ({"selector": "!app"}, False),
        ({"selector": {"app": "web", "on": True}}, True),
    ],
)
def test_a_selection_covers_by_namespace_and_by_name_or_labels(written, covered):
    assert Selection.model_validate(written).covers(POD) is covered


def test_an_object_outside_all_namespaces_is_covered_by_its_name():
    assert Selection.model_validate("node/node1").covers({"metadata": {"name": "node1"}})


@pytest.mark.parametrize(
    ("written", "words"),
    [
        ({}, "either a name or a selector"),
        ("pod/", "either a name or a selector"),
        ({"name": "web", "selector": "app=web"}, "either a name or a selector"),
        ({"selector": "app in (web)"}, "is not a selector"),
        ({"selector": "!app=web"}, "is not a selector"),
    ],
)
def test_an_unclear_selection_is_refused(written, words):
    with pytest.raises(ValidationError, match=words):
        Selection.model_validate(written)


def test_a_static_pod_is_known_on_the_node_by_another_uid_than_its_mirror():
    mirror = {"uid": "in-api", "annotations": {"kubernetes.io/config.mirror": "on-node"}}
    assert uid_on_node({"metadata": mirror}) == "on-node"
    assert uid_on_node({"metadata": {"uid": "in-api"}}) == "in-api"
