"""Fields are named as kubectl names them, and each element is found by itself."""

import pytest

from kubefault.judge import jsonpath
from kubefault.judge.jsonpath import Missing
from kubefault.judge.values import spelling

DOCUMENT = {
    "labels": {"example.com/tier": "db", "app": "web"},
    "items": [
        {"name": "a", "count": 0, "ready": False, "state": {"waiting": {}}},
        {"name": "b c", "count": 9, "ready": True},
        {"name": "d", "count": 10, "ready": True, "state": None},
    ],
}


@pytest.mark.parametrize(
    ("field", "printed"),
    [
        ("labels.app", "web"),
        (".labels.app", "web"),
        ("{$.labels.app}", "web"),
        (r"labels.example\.com/tier", "db"),
        ("labels['example.com/tier']", "db"),
        ("labels.*", "db web"),
        ("labels", '{"app":"web","example.com/tier":"db"}'),
        ("items[0].count", "0"),
        ("items[-1].name", "d"),
        ("items[*].ready", "false true true"),
        ('items[?(@.name=="b c")].count', "9"),
        ("items[?(@.name != 'a')].count", "9 10"),
        ("items[?(@.count>9)].name", "d"),
        ("items[?(@.ready==false)].name", "a"),
        ("items[?(@.state.waiting)].name", "a"),
    ],
)
def test_a_field_is_found_and_printed(field, printed):
    assert " ".join(map(spelling, jsonpath.find(jsonpath.parse(field), DOCUMENT))) == printed


@pytest.mark.parametrize(
    "field",
    ["absent.app", "items[3]", "items[-4]", "items.name", "labels[0]", "items[2].state"],
)
def test_an_absent_field_has_no_values(field):
    assert jsonpath.find(jsonpath.parse(field), DOCUMENT) == []


@pytest.mark.parametrize(
    ("field", "places"),
    [
        ("labels.tier", [Missing.OMITTED]),
        ("absent.tier", [Missing.ABSENT]),
        ("items[*].state.waiting", [{}, Missing.ABSENT, Missing.ABSENT]),
        ("items[?(@.name=='z')].count", [Missing.ABSENT]),
        ("items[?(@.restarts==0)].count", [0, 9, 10]),
    ],
)
def test_only_a_field_whose_parent_exists_may_have_been_omitted(field, places):
    assert jsonpath.places(jsonpath.parse(field), DOCUMENT) == places


@pytest.mark.parametrize("field", ["", "items[", "..name", "items[0:2]", "a b", "a[?(@.b=c)]"])
def test_what_is_not_understood_is_refused_rather_than_absent(field):
    with pytest.raises(ValueError, match="is not a field path"):
        jsonpath.parse(field)
