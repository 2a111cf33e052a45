"""The `kubefault` command."""

import re
import sys

import pytest

from kubefault.cli import main
from kubefault.faults import known_faults

RESERVED = {"node", "name", "control", "setup", "when", "at", "since", "within", "for"}


@pytest.fixture
def reference(capsys):
    assert main(["faults"]) == 0
    return {part.split()[0]: part for part in capsys.readouterr().out.split("\n\n")}


@pytest.mark.parametrize("name", known_faults())
def test_every_fault_is_listed_with_its_proof_and_its_parameters(reference, name):
    assert "proof" in reference[name].lower()
    for parameter, field in known_faults()[name].model_fields.items():
        assert f"\n    {parameter} " in reference[name]
        assert field.description


def test_choices_defaults_and_required_parameters_are_shown(reference):
    assert "One of: process, control-group" in " ".join(reference["restart-service"].split())
    assert "Required." in reference["restart-service"]
    assert "Default: true." in reference["snap-refresh"]


def test_no_fault_has_a_parameter_that_steps_reserve():
    assert RESERVED.isdisjoint(p for fault in known_faults().values() for p in fault.model_fields)


@pytest.mark.parametrize("arguments", [[], ["fualts"], ["faults", "--all"]])
def test_a_wrong_command_line_shows_the_usage(capsys, arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert "usage: kubefault" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["faults", "snap-refersh"], "did you mean 'snap-refresh'?"),
        (["ssh"], "no lab is running; `kubefault up` starts one"),
        (["down", "--lab", "lab-1"], "no lab is running"),
        (["up", "--distro", "kubadm"], "did you mean 'kubeadm'?"),
        (["up", "--nodes", "0"], "`nodes`"),
        (["up", "--kubernetes", "1.31,1.32"], "a lab has one version"),
    ],
)
def test_bad_input_is_refused_with_its_cause(capsys, arguments, message):
    assert main(arguments) == 2
    assert message in capsys.readouterr().err


def test_one_fault_is_described_by_its_name(reference, capsys):
    assert main(["faults", "snap-refresh"]) == 0
    assert capsys.readouterr().out.strip() == reference["snap-refresh"].strip()


def test_run_has_its_own_help_and_gives_all_else_to_pytest(capsys, monkeypatch):
    monkeypatch.setattr("os.execv", lambda _, command: sys.exit(" ".join(command)))
    with pytest.raises(SystemExit, match=r"^0$"):
        main(["run", "--help"])
    assert re.search(r"(?s)usage: kubefault run.*--lab-distro", capsys.readouterr().out)
    with pytest.raises(SystemExit, match=r"-m pytest .* -m refresh --lab-os=debian-12 -x$"):
        main(["run", "-m", "refresh", "--lab-os=debian-12", "-x"])
