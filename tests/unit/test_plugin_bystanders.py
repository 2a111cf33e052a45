"""Installing the plugin changes nothing for tests that do not ask for a lab."""

import pytest


def test_other_yaml_files_are_left_alone_and_no_reports_appear(project):
    project.makefile(".yaml", compose="services:\n  kubefault: {}", chart="{{ not: [yaml")
    (project.path / "binary.yml").write_bytes(b"\xff\xfe\x00\xd8\x80")
    project.makepyfile("def test_plain(): pass")
    run = project.runpytest()
    run.assert_outcomes(passed=1)
    run.stdout.no_fnmatch_line("*= kubefault =*")
    assert not (project.path / "reports").exists()


def test_a_run_of_skipped_ordinary_tests_still_succeeds(project):
    project.makepyfile("import pytest\ndef test_plain(): pytest.skip()")
    assert project.runpytest().ret == pytest.ExitCode.OK


def test_testinfras_host_is_still_the_local_machine(project):
    project.makepyfile("""
        def test_local(host):
            assert host.backend.NAME == "local"
            assert host.file(__file__).exists
        """)
    project.runpytest().assert_outcomes(passed=1)


@pytest.mark.parametrize("mark", ["", "@pytest.mark.lab('chemistry', room=4)"])
@pytest.mark.parametrize("fixtures", ["lab, node", "host", "lab, host", ""])
def test_a_projects_own_fixtures_and_mark_keep_their_meaning(project, mark, fixtures):
    project.makeini("[pytest]\nmarkers = lab: needs the laboratory")
    project.makepyfile(f"""
        import pytest

        @pytest.fixture
        def lab(): return "ours"

        @pytest.fixture
        def node(): return "ours"

        @pytest.fixture
        def host(): return "ours"

        {mark}
        def test_own({fixtures}):
            assert all(value == "ours" for value in [{fixtures}])
        """)
    project.runpytest("--strict-markers").assert_outcomes(passed=1)
    assert not (project.path / "reports").exists()


def test_a_projects_own_lab_mark_leaves_testinfras_host_alone(project):
    project.makeini("[pytest]\nmarkers = lab: needs the laboratory")
    project.makepyfile("""
        import pytest

        @pytest.mark.lab
        def test_local(host):
            assert host.backend.NAME == "local"
        """)
    project.runpytest("--lab-provider=vagrant").assert_outcomes(passed=1)


def test_an_ordinary_run_imports_no_heavy_library(project):
    project.makefile(".yaml", compose="services: {}")
    project.makepyfile("""
        import sys

        def test_imports():
            assert "kubefault.plugin" in sys.modules
            assert not {"paramiko", "pydantic", "httpx", "rattler", "yaml"} & set(sys.modules)
        """)
    project.runpytest_subprocess().assert_outcomes(passed=1)
