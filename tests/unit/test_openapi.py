"""Misspelt fields, against a real API server's schema."""

import gzip
import json
import re

import pytest
from recordings import FOLDER

from kubefault.judge.openapi import NoSuchField, type_of_field

DOCUMENT = json.loads(gzip.decompress((FOLDER / "pod-schema.json.gz").read_bytes()))


@pytest.mark.parametrize(
    ("field", "kind"),
    [
        ("status.reason", "text"),
        ("spec.hostNetwork", "boolean"),
        ("status.containerStatuses[*].restartCount", "number"),
        ("metadata.labels.anything", "other"),
        ("status.containerStatuses[0].state.waiting.reason", "text"),
        ("spec.containers[*].resources.limits.memory", "other"),
        ('status.conditions[?(@.type=="Ready")].status', "text"),
    ],
)
def test_a_field_that_a_pod_can_have_has_a_type(field, kind):
    assert type_of_field(DOCUMENT, "Pod", field) == kind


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
    with pytest.raises(NoSuchField, match=re.escape(why)):
        type_of_field(DOCUMENT, "Pod", field)


def test_a_kind_without_a_schema_allows_nothing():
    with pytest.raises(NoSuchField, match="the API has no schema for Widget"):
        type_of_field(DOCUMENT, "Widget", "spec")
