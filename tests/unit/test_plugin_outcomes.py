"""Tests that never reach a lab: skipped ones, and those whose lab cannot start."""

import pytest

from kubefault.lab.spec import LabSpec

# What `git bisect run` skips a commit for.
CANNOT_TELL = 125
DEFAULT = LabSpec(distro="microk8s").label
# Refused before anything is fetched or booted.
NO_LAB = ("--lab-provider=vagrant", "--lab-os=debian-13", "--lab-distro=microk8s")


@pytest.fixture
def add_python_test(project):
    def add(fixtures="lab", mark=""):
        project.makepyfile(f"import pytest\n@pytest.mark.lab({mark})\ndef test_it({fixtures}): ...")

    return add


@pytest.mark.parametrize("fixture", ["lab", "node"])
def test_a_fixture_without_the_mark_says_what_is_missing(project, fixture):
    project.makepyfile(f"def test_it({fixture}): pass")
    run = project.runpytest()
    run.assert_outcomes(errors=1)
    run.stdout.fnmatch_lines([f"*the fixture `{fixture}` needs @pytest.mark.lab"])


@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_run_whose_lab_tests_were_all_skipped_says_why_and_cannot_tell(
    project, add_scenario, add_python_test, results, workers
):
    add_scenario(keys="lab: {provider: qemu}")
    add_python_test(mark="provider='qemu'")
    project.makepyfile(test_plain="def test_plain(): pass")
    run = project.runpytest(*NO_LAB, "-n", workers)
    run.assert_outcomes(passed=1, skipped=2)
    assert run.ret == CANNOT_TELL
    run.stdout.fnmatch_lines(["*needs provider qemu, not vagrant", "Every lab test was skipped*"])
    assert [(result["outcome"], result["reason"]) for result in results()] == [
        ("skipped", "needs provider qemu, not vagrant")
    ] * 2


def test_deselecting_the_lab_tests_is_not_a_failure(project, add_scenario):
    add_scenario()
    project.makepyfile("def test_plain(): pass")
    assert project.runpytest(*NO_LAB, "-m", "not lab").ret == pytest.ExitCode.OK
    assert not (project.path / "reports").exists()


def test_a_lab_that_cannot_start_is_an_error_on_record(project, add_scenario, results):
    add_scenario(keys="variants: {a: {reproduces: {checks: up}}}")
    run = project.runpytest(*NO_LAB)
    run.assert_outcomes(errors=1)
    assert run.ret == CANNOT_TELL

    (result,) = results()
    expected = {
        "id": f"web[a,{DEFAULT}]",
        "scenario": "web",
        "variant": "a",
        "attempt": 1,
        "verdict": "inconclusive",
        "outcome": "error",
        "control": None,
        "checks": {},
        "faults": [],
        "leftovers": [],
    }
    assert {key: result[key] for key in expected} == expected
    assert result["lab"]["provider"] == "vagrant"
    assert "microk8s needs the snap store" in result["reason"]
    history = project.path / "reports/latest" / result["folder"] / "history.jsonl"
    assert result["reason"] in history.read_text()


@pytest.mark.parametrize("fixtures", ["lab", "node", "host", "lab, node, host"])
def test_so_it_is_for_a_python_test(project, add_python_test, results, fixtures):
    add_python_test(fixtures)
    project.runpytest(*NO_LAB).assert_outcomes(errors=1)
    (result,) = results()
    assert (result["id"], result["outcome"]) == (f"test_it[{DEFAULT}]", "error")
    assert "microk8s needs the snap store" in result["reason"]


def test_so_it_is_under_xdist(project, add_scenario, add_python_test, results):
    add_scenario()
    add_python_test()
    run = project.runpytest(*NO_LAB, "-n", "1")
    run.assert_outcomes(errors=2)
    assert run.ret == CANNOT_TELL
    assert [result["outcome"] for result in results()] == ["error", "error"]
    (only_run,) = (project.path / "reports/runs").iterdir()
    assert all((only_run / result["folder"]).is_dir() for result in results())


@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_real_failure_outranks_a_test_that_could_not_tell(project, add_scenario, workers):
    add_scenario()
    project.makepyfile("def test_plain(): assert False")
    run = project.runpytest(*NO_LAB, "-n", workers)
    run.assert_outcomes(errors=1, failed=1)
    assert run.ret == pytest.ExitCode.TESTS_FAILED


def test_an_xfail_mark_does_not_hide_a_lab_that_cannot_start(project, results):
    project.makepyfile("""
        import pytest

        @pytest.mark.xfail
        @pytest.mark.lab
        def test_it(lab): pass
        """)
    assert project.runpytest(*NO_LAB).ret == CANNOT_TELL
    assert [result["outcome"] for result in results()] == ["error"]


def test_repeats_share_an_id_but_not_a_folder(project, add_scenario, results):
    add_scenario()
    project.runpytest(*NO_LAB, "--lab-repeat=2").assert_outcomes(errors=2)
    first, second = results()
    assert first["id"] == second["id"]
    assert first["folder"] != second["folder"]


def test_a_python_tests_parameters_are_its_variant(project, results):
    project.makepyfile("""
        import pytest

        @pytest.mark.lab
        @pytest.mark.parametrize("mode", ["process", "control-group"])
        def test_it(lab, mode): pass
        """)
    project.runpytest(*NO_LAB).assert_outcomes(errors=2)
    assert [result["variant"] for result in results()] == ["process", "control-group"]


@pytest.mark.parametrize(("flags", "folder"), [([], "from-ini"), (["--lab-reports=a/b"], "a/b")])
def test_reports_go_where_they_are_told(project, add_scenario, results, flags, folder):
    add_scenario()
    project.makeini("[pytest]\nlab_reports = from-ini")
    project.runpytest(*NO_LAB, *flags)
    assert len(results(folder)) == 1
    assert not (project.path / "reports").exists()


def test_a_second_run_does_not_collect_the_reports_of_the_first(project, add_scenario):
    add_scenario()
    project.runpytest(*NO_LAB)
    project.runpytest(*NO_LAB).assert_outcomes(errors=1)
