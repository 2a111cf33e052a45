"""The rules that the bundled scenarios keep."""

import runpy

import pytest
from pydantic import TypeAdapter

from kubefault.host.bundled import SCENARIOS
from kubefault.lab.placement import placements
from kubefault.scenario.loader import load
from kubefault.scenario.sniff import is_scenario
from kubefault.scenario.steps import Step

FILES = sorted(SCENARIOS.rglob("*.y*ml"))
STEPS = TypeAdapter(list[Step])


@pytest.fixture(scope="module", params=FILES, ids=lambda path: path.stem)
def variants(request):
    assert is_scenario(request.param)
    return list(load(request.param).values())


def test_file_names_are_unique_because_results_are_named_after_them():
    assert len({path.stem for path in FILES}) == len(FILES) > 0


def test_every_variant_has_a_mark(variants):
    assert all(scenario.marks for scenario in variants)


def test_every_known_bug_has_a_signature(variants):
    assert [bug for scenario in variants for bug in scenario.reproduces if not bug.shows] == []


def test_every_variant_runs_on_its_default_lab_unless_it_is_for_the_published_snap(variants):
    for scenario in variants:
        is_shipped = any(step.root == "shipped" for step in scenario.lab.steps)
        asked = {"distro": "microk8s"} if is_shipped else {}
        assert {placement.obstacle for placement in placements(scenario.lab, asked)} == {""}


def test_every_step_reads_back_from_its_plain_form(variants):
    for scenario in variants:
        assert STEPS.validate_python([step.plain() for step in scenario.steps]) == scenario.steps


def test_the_table_in_the_docs_is_that_of_the_files():
    tool = runpy.run_path(SCENARIOS.parent / "tools/catalogue.py")
    assert tool["PAGE"].read_text() == tool["page"](), "run `python tools/catalogue.py`"
