"""kubefault as others install it. These tests need a package index."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from kubefault.host.bundled import LAB, PROVISIONING, SCENARIOS
from kubefault.host.digests import digest

CHECKOUT = Path(__file__).parents[2]

# The files of the example in docs/extending.md, by the language of their blocks.
EXAMPLE = {
    "toml": "pyproject.toml",
    "python": "more_faults/__init__.py",
    "bash": "more_faults/mask-service.sh",
}


def output(*command, cwd, seconds=900):
    ran = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=seconds)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


@pytest.fixture(scope="module", params=["wheel", "git"])
def programs(request, tmp_path_factory):
    """The `bin` of a new environment that has kubefault, and none of its extras."""
    folder = tmp_path_factory.mktemp("installed here")
    output(sys.executable, "-m", "venv", ".", cwd=folder)
    source = f"git+{CHECKOUT.as_uri()}"
    if request.param == "wheel":
        output(folder / "bin/pip", "wheel", "--no-deps", CHECKOUT, cwd=folder)
        [source] = folder.glob("*.whl")
    output(folder / "bin/pip", "install", source, cwd=folder)
    return folder / "bin"


def test_the_main_job_is_found_from_an_empty_folder(programs, tmp_path):
    listed = output(programs / "kubefault", "run", "-m", "refresh", "--co", "-q", cwd=tmp_path)
    assert listed.count("::refresh-") == 3


@pytest.mark.lab
def test_the_main_job_runs_from_an_empty_folder(programs, tmp_path):
    output(programs / "kubefault", "run", "-m", "refresh", cwd=tmp_path, seconds=3600)
    results = json.loads((tmp_path / "reports/latest/summary.json").read_text())["results"]
    assert sorted(r["outcome"] for r in results) == ["passed", "reproduced", "reproduced"]


def test_everything_that_a_lab_reads_is_installed(programs):
    [package] = programs.parent.glob("lib/*/site-packages/kubefault")
    for part in (PROVISIONING, SCENARIOS, LAB / "Vagrantfile"):
        assert digest([package / "data" / part.relative_to(CHECKOUT)]) == digest([part])
    tracked = output("git", "ls-files", cwd=CHECKOUT / "src/kubefault").splitlines()
    assert [name for name in tracked if not (package / name).exists()] == []


def test_another_package_adds_the_documented_fault(programs, tmp_path):
    manual = (CHECKOUT / "docs/extending.md").read_text()
    (tmp_path / "more_faults").mkdir()
    for language, name in EXAMPLE.items():
        (tmp_path / name).write_text(manual.split(f"```{language}\n")[1].split("```")[0])
    (tmp_path / "stop.yaml").write_text(
        "kubefault: 1\nsummary: It loads.\nsteps:\n"
        "  - {fault: mask-service, unit: kubelet}\n"
        "  - {undo: mask-service}\n"
        "  - {check: up, always: {shell: uptime}, for: 1s}\n"
    )
    output(programs / "pip", "install", ".", cwd=tmp_path)
    assert "\nmask-service\n" in output(programs / "kubefault", "faults", cwd=tmp_path)
    assert "valid" in output(programs / "kubefault", "validate", "stop.yaml", cwd=tmp_path)
