"""Misspelt fields, against a real API server's schema."""

import gzip
import json

import pytest
from recordings import FOLDER

from kubefault.judge.openapi import why_not_a_field

DOCUMENT = json.loads(gzip.decompress((FOLDER / "pod-schema.json.gz").read_bytes()))


@pytest.mark.parametrize(
    "field",
    [
        "status.reason",
        "metadata.labels.anything",
        "status.containerStatuses[0].state.waiting.reason",
        "spec.containers[*].resources.limits.memory",
        'status.conditions[?(@.type=="Ready")].status',
    ],
)
def test_a_field_that_a_pod_can_have_is_allowed(field):
    assert why_not_a_field(DOCUMENT, "Pod", field) == ""


@pytest.mark.parametrize(
    ("field", "why"),
    [
        ("status.phaze", "phase"),
        ("status.containerStatuses[0].restartcount", "restartCount"),
        ("status.containerStatuses.ready", "put [0] or [*] before it"),
        ('status.conditions[?(@.tpye=="Ready")].status', "tpye"),
        ("status.phase[0]", "not a list"),
        ("status.phase.name", "name"),
    ],
)
def test_a_field_that_no_pod_can_have_is_refused_with_a_hint(field, why):
    assert why in why_not_a_field(DOCUMENT, "Pod", field)


def test_a_kind_without_a_schema_allows_nothing():
    assert why_not_a_field(DOCUMENT, "Widget", "spec") == "the API has no schema for Widget"
