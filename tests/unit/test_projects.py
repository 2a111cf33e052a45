"""`kubefault init`, `validate` and `schema`."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml

from kubefault.cli import main
from kubefault.host.bundled import SCENARIOS
from kubefault.scenario.json_schema import json_schema

ROOT = Path(__file__).parents[2]
FILES = sorted([*SCENARIOS.rglob("*.yaml"), *ROOT.glob("tests/lab/cases/*.yaml")])
SCHEMA = jsonschema.Draft7Validator(json_schema())


def test_a_new_project_has_a_test_and_a_schema_that_fits_it(project, collected):
    assert main(["init"]) == 0
    assert collected() == ["runtime-restart[kubeadm,debian-13,1.32.3]"]
    scenario = yaml.safe_load((project.path / "runtime-restart.yaml").read_text())
    jsonschema.validate(scenario, json.loads((project.path / "kubefault.schema.json").read_text()))


def test_the_doctor_examines_the_lab_that_a_new_project_runs_on(collected, capsys):
    assert main(["init"]) == 0
    [test] = collected()
    capsys.readouterr()
    assert main(["doctor"]) == 0
    assert test == f"runtime-restart[{capsys.readouterr().out.split()[0]}]"


def test_init_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "pytest.ini").write_text("mine")
    assert main(["init", str(tmp_path)]) == 2
    assert "has pytest.ini already" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_validate_reports_every_file(tmp_path, capsys):
    (bad := tmp_path / "bad.yaml").write_text(FILES[0].read_text().replace("summary:", "sumary:"))
    assert main(["validate", str(bad), str(tmp_path / "none.yaml"), str(FILES[0])]) == 2
    said = capsys.readouterr()
    assert said.out.startswith(f"{FILES[0]}: valid")
    assert re.search(r"2 of 3 not valid\n.*bad.yaml:2: .*'summary'\?\n.*none.yaml", said.err)


@pytest.mark.parametrize("file", FILES, ids=lambda path: path.stem)
def test_the_schema_accepts_what_the_loader_does(file):
    SCHEMA.validate(yaml.safe_load(file.read_text()))


@pytest.mark.parametrize(
    ("lab", "is_valid"),
    [
        ("{runtime: [1.7, '>=2.0'], oci_runtime: crun, cpus: 4, memory: 4Gi, disk: 20Gi}", True),
        ("{provision: a.sh, packages: [jq], files: [{from: a, to: /a, executable: true}]}", True),
        ("{kubeadm_config: a.yaml, containerd_config: a.toml, kubelet_config: {maxPods: 9}}", True),
        ("{oci_runtime: krun}", False),
        ("{provisoin: a.sh}", False),
        ("{files: [{from: a}]}", False),
    ],
)
def test_the_schema_knows_the_keys_of_a_lab(lab, is_valid):
    scenario = yaml.safe_load(FILES[0].read_text()) | {"lab": yaml.safe_load(lab)}
    assert SCHEMA.is_valid(scenario) is is_valid


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("same_containers", "same_container"),
        ("fault: snap-refresh", "fault: snap-refersh"),
        ("kill_mode: <<mode>>", "kill_mode: gentle"),
        ("distro: labsnap", "distro: k3s"),
        ("within:", "withn:"),
    ],
)
def test_the_schema_refuses_a_wrong_word(right, wrong):
    text = (SCENARIOS / "refresh/refresh-kill-mode.yaml").read_text()
    assert right in text
    assert not SCHEMA.is_valid(yaml.safe_load(text.replace(right, wrong)))
