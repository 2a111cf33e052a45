"""What a run writes beside summary.json. Its lab is one that cannot start."""

import json
import re
from xml.etree import ElementTree

import pytest
from allure_commons.model2 import TestResult as AllureResult
from test_plugin_outcomes import NO_LAB

from kubefault.host.bundled import SCENARIOS
from kubefault.plugin import allure, workers
from kubefault.plugin.sources import source_of
from kubefault.report.stored import load_run

UPSTREAM = "https://example.org/issues/1"


@pytest.mark.parametrize("workers", ["0", "1"])
def test_the_page_junit_and_allure_are_written(project, add_scenario, workers):
    add_scenario(keys=f"upstream: {UPSTREAM}")
    project.makepyfile(
        "import pytest\n@pytest.mark.lab\ndef test_it(host): ...\ndef test_plain(): ..."
    )
    project.runpytest_subprocess(
        *NO_LAB, "-n", workers, "--junitxml=junit.xml", "--alluredir=allure"
    )

    assert "2 lab error" in (project.path / "reports/latest/index.html").read_text()

    cases = {
        c.get("name"): c for c in ElementTree.parse(project.path / "junit.xml").iter("testcase")
    }
    assert cases.pop("test_plain").find("properties") is None
    for case in cases.values():
        properties = {p.get("name"): p.get("value") for p in case.iter("property")}
        assert (properties["verdict"], properties["kubernetes"]) == ("inconclusive", "1.32.3")

    folder = project.path / "allure"
    shown = [json.loads(file.read_text()) for file in folder.glob("*-result.json")]
    [category] = [
        c for c in json.loads((folder / "categories.json").read_text()) if c["name"] == "Lab error"
    ]
    ours = [result for result in shown if result["name"] != "test_plain"]
    assert len({result["historyId"] for result in ours}) == 2
    for result in ours:
        assert [result["status"]] == category["matchedStatuses"]
        assert re.fullmatch(category["messageRegex"], result["statusDetails"]["message"], re.S)
        assert [p["name"] for p in result["parameters"]] == [
            "provider",
            "os",
            "distro",
            "kubernetes",
            "oci_runtime",
        ]
    assert [link["url"] for result in ours for link in result.get("links", [])] == [UPSTREAM]
    assert "distro=microk8s\n" in (folder / "environment.properties").read_text()


def test_tests_of_one_name_are_kept_apart(project, add_scenario, results):
    test = "    @pytest.mark.lab\n    def test_it(self, host): ...\n"
    for folder in "ab":
        project.mkpydir(folder)
        add_scenario(f"{folder}/web")
    project.makepyfile(**{"a/test_x": f"import pytest\nclass TestA:\n{test}class TestB:\n{test}"})
    project.runpytest_subprocess(*NO_LAB, "--alluredir=allure")

    sources = ["a/test_x.py::TestA", "a/test_x.py::TestB", "a/web.yaml", "b/web.yaml"]
    assert [result["source"] for result in results()] == sources
    assert len({result["id"] for result in results()}) == 2
    shown = [json.loads(file.read_text()) for file in project.path.glob("allure/*-result.json")]
    assert len({result["historyId"] for result in shown}) == 4


def test_a_bundled_scenario_has_one_source_from_any_folder(project):
    items, _ = project.inline_genitems(SCENARIOS / "cgroup/cpuset-kills-pod.yaml", "--rootdir=.")
    assert set(map(source_of, items)) == {"scenarios/cgroup/cpuset-kills-pod.yaml"}


def test_a_projects_own_allure_entries_stay(tmp_path):
    (tmp_path / "categories.json").write_text('[{"name": "Mine"}]')
    (tmp_path / "environment.properties").write_text("team=node")
    for system in ("debian-12", "debian-13"):
        allure.write_run_files(tmp_path, [{"lab": {"os": system}}])
    names = [entry["name"] for entry in json.loads((tmp_path / "categories.json").read_text())]
    assert (names[0], names.count("Lab error")) == ("Mine", 1)
    lines = (tmp_path / "environment.properties").read_text().splitlines()
    assert [line for line in lines if "=" in line] == ["team=node", "os=debian-13"]


def test_allure_gets_each_step_with_its_time_and_the_control(stored_run):
    shown, attached = AllureResult(), []

    class Listener:
        allure_logger = property(lambda self: self)

        def get_test(self, uuid):
            return shown

        def attach_data(self, body, name, *types):
            attached.append(name)

    test = load_run(stored_run)[0]
    test.result.update(summary="", upstream=[])
    allure.describe(Listener(), test, [])
    *steps, control = shown.steps
    assert [step.status for step in steps] == ["passed"] * 7 + ["failed"] * 4
    assert (steps[3].name, round((steps[3].stop - steps[3].start) / 1000)) == (
        "fault: snap-refresh",
        66,
    )
    assert [step.status for step in control.steps] == ["passed"] * 11
    assert {"node1/journal.log", "control/node1/journal.log", "leftovers"} <= set(attached)


@pytest.mark.parametrize(("cores", "gigabytes", "labs"), [(16, 64, 8), (16, 11, 2), (1, 1, 1)])
def test_as_many_labs_run_at_once_as_fit(monkeypatch, cores, gigabytes, labs):
    monkeypatch.setattr(workers.resources, "cores", lambda: cores)
    monkeypatch.setattr(workers.resources, "free_memory", lambda: gigabytes * 2**30)
    assert workers.labs_that_fit() == labs


def test_n_auto_is_sized_for_labs_only_in_a_run_that_has_a_lab_setting(project, monkeypatch):
    monkeypatch.setattr("kubefault.plugin.labs_that_fit", lambda: 1234)
    for flags, is_ours in [([], False), (["--lab-os=debian-13"], True)]:
        config = project.parseconfig(*flags)
        assert (config.hook.pytest_xdist_auto_num_workers(config=config) == 1234) == is_ours
