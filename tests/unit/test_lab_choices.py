"""Choosing a runtime and a project's set-up under pytest."""

from argparse import ArgumentParser

import pytest

from kubefault.cli.choosing import chosen_lab, lab_options
from kubefault.plugin.reporting import LAB_TEST
from kubefault.providers.base import Hardware

STOCK = "kubeadm,debian-13,1.32.3"
NODE = """\ufeffprovision: first step.sh\r
packages: [jq]\r
kubelet_config: {maxPods: 42, featureGates: {A: true}}\r
cpus: 4\r
memory: 4Gi\r
"""


@pytest.mark.parametrize(
    ("lab", "flags", "endings"),
    [
        ("{}", "", [""]),
        ("{cpus: 4, packages: jq}", "--lab-oci-runtime=runc", [""]),
        ("{}", "--lab-runtime=1.7,v2.1,2.1", [",containerd-1.7", ",containerd-2.1"]),
        ("{}", "-o lab_runtime=2.1.9 --lab-oci-runtime=crun", [",containerd-2.1.9,crun"]),
        ("{runtime: 1.10, oci_runtime: crun}", "", [",containerd-1.10,crun"]),
        ("{runtime: [1.7, 2.1]}", "--lab-runtime=2.1", [",containerd-2.1"]),
    ],
)
def test_an_id_names_a_runtime_only_where_one_is_chosen(
    add_scenario, collected, lab, flags, endings
):
    add_scenario(keys=f"lab: {lab}")
    assert collected(*flags.split()) == [f"web[{STOCK}{ending}]" for ending in endings]


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--lab-runtime=2", "--lab-runtime: '2' is not like 2.1 or 2.1.9"),
        ("--lab-runtime=1.7,", "--lab-runtime: '' is not like"),
        ("--lab-oci-runtime=krun", "--lab-oci-runtime: unknown oci_runtime 'krun'; did you mean"),
        ("--lab-setup=none.yaml", "none.yaml: No such file"),
        ("--lab-setup=key.yaml", "key.yaml:2: unknown key 'distro'"),
        ("--lab-setup=file.yaml", "file.yaml:2: "),
        ("--lab-setup=list.yaml", "list.yaml:1: a set-up file is one YAML mapping"),
    ],
)
def test_a_bad_choice_is_a_usage_error(project, flag, message):
    project.makefile(
        ".yaml", key="cpus: 2\ndistro: labsnap", file="cpus: 2\nkubelet_config: no", list="- cpus"
    )
    run = project.runpytest(flag)
    assert run.ret == pytest.ExitCode.USAGE_ERROR
    assert message in run.stderr.str()


@pytest.fixture
def spec_of(project):
    """The lab of the one test in `tests/`, in a project whose set-up is in another folder."""
    project.makeini("[pytest]\nlab_setup = our node/node.yaml")
    (project.mkdir("our node") / "node.yaml").write_bytes(NODE.encode())
    (project.path / "our node/first step.sh").touch()
    (project.mkdir("tests") / "second.sh").touch()
    (project.path / "tests/kubelet.yaml").write_text("featureGates: {B: false}")

    def spec(*arguments):
        [item], _ = project.inline_genitems(*arguments)
        return item.stash[LAB_TEST].attempts.job.identity.spec

    return spec


@pytest.mark.parametrize("form", ["scenario", "mark"])
def test_a_test_adds_to_its_projects_set_up(project, add_scenario, spec_of, monkeypatch, form):
    if form == "scenario":
        lab = "lab: {provision: second.sh, kubelet_config: kubelet.yaml, cpus: 3}"
        add_scenario("tests/web", lab)
    else:
        (project.path / "tests/test_web.py").write_text(
            "import pathlib, pytest\n"
            "@pytest.mark.lab(\n"
            "    provision='second.sh', kubelet_config=pathlib.Path('kubelet.yaml'), cpus=3)\n"
            "def test_web(node): pass\n"
        )
    monkeypatch.chdir(project.path / "tests")
    assert spec_of().departures == {
        "packages": ["jq"],
        "provision": ["first step.sh", "second.sh"],
        "kubelet_config": {"maxPods": 42, "featureGates": {"A": True, "B": False}},
        "cpus": 3,
        "memory": 4096,
    }


def test_the_flag_takes_the_place_of_the_ini_setting(project, add_scenario, spec_of, monkeypatch):
    add_scenario("tests/web")
    (project.path / "tests/other.yaml").write_text("disk: 20Gi")
    monkeypatch.chdir(project.path / "tests")
    spec = spec_of("--lab-setup=other.yaml")
    assert (spec.steps, spec.hardware) == ([], Hardware(disk=20))


def test_the_commands_find_the_projects_set_up_as_pytest_does(project, spec_of, monkeypatch):
    monkeypatch.chdir(project.path / "tests")
    lab_options(parser := ArgumentParser())
    steps = {step.key: step.summary for step in chosen_lab(parser.parse_args([])).steps}
    assert steps["provision"] == ["first step.sh"]
