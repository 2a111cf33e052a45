"""Every command takes the project's `lab_*` settings as its defaults."""

import sys
from argparse import ArgumentParser

import pytest

from kubefault.cli import main
from kubefault.cli.choosing import chosen_lab, lab_options


@pytest.fixture(autouse=True)
def in_a_subfolder(project, monkeypatch):
    project.makeini(
        "[pytest]\nlab_distro = labsnap\nlab_os = debian-12\n"
        "lab_kubernetes = 1.31.4,1.32.3\nlab_reports = out"
    )
    monkeypatch.chdir(project.mkdir("tests"))


def test_the_doctor_examines_the_first_lab_that_pytest_would_run(add_scenario, collected, capsys):
    add_scenario("tests/web")
    first, _ = collected()
    capsys.readouterr()
    assert main(["doctor"]) == 0
    assert first == f"web[{capsys.readouterr().out.split()[0]}]" == "web[labsnap,debian-12,1.31.4]"


def test_a_flag_wins_over_its_setting_alone():
    lab_options(parser := ArgumentParser())
    assert chosen_lab(parser.parse_args(["--distro=kubeadm"])).label == "kubeadm,debian-12,1.31.4"


@pytest.mark.parametrize("command", [["report"], ["export", "--out=bug"]])
def test_runs_are_sought_where_pytest_puts_them(project, capsys, command):
    assert main(command) == 2
    assert f"there is no run in {project.path / 'out'}" in capsys.readouterr().err


def test_the_bundled_scenarios_run_on_the_projects_lab(monkeypatch, collected):
    monkeypatch.setattr("os.execv", lambda _, command: sys.exit(command))
    with pytest.raises(SystemExit) as caught:
        main(["run", "-k", "refresh-kill-mode", "--lab-kubernetes=1.30.3"])
    names = collected(*caught.value.code[3:])
    assert names
    assert all(name.endswith("labsnap,debian-12,1.30.3]") for name in names)
