"""A violation as a folder that a maintainer can use without kubefault."""

import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path

from kubefault.bundled import LAB, PROVISIONING
from kubefault.errors import InvalidInput
from kubefault.history import Began
from kubefault.images.archive import as_root
from kubefault.report.changes import tallies
from kubefault.report.export.issue import issue_text
from kubefault.report.export.script import reproducer
from kubefault.report.export.scrub import Scrubber
from kubefault.report.export.templates import render
from kubefault.report.stored import StoredTest, StoredTrial, find_runs, load_run
from kubefault.scenario.yaml_source import read_text


def violation_at(place: Path) -> StoredTest:
    """The test whose folder this is, or else the latest violation in the runs below it."""
    folder = place.resolve()
    if (folder.parent / "summary.json").exists():
        tests = [test for test in load_run(folder.parent) if test.folder == folder]
        if not tests:
            raise InvalidInput(f"{place} is not the folder of a test that finished")
        if (verdict := tests[0].result["verdict"]) != "violated":
            raise InvalidInput(f"{tests[0].result['id']} was {verdict}: there is no bug to report")
        return tests[0]
    for run in reversed(find_runs([place])):
        for test in reversed(load_run(run)):
            if test.result["verdict"] == "violated":
                return test
    raise InvalidInput(f"no test in {place} was violated")


def export_test(test: StoredTest, out: Path, form: str | None) -> Path:
    """Write the folder, whole or not at all, and return the archive beside it."""
    out = out.resolve()
    archive = out.with_name(f"{out.name}.tar.gz")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InvalidInput(f"{out} exists, and is not an empty folder")
    if archive.exists():
        raise InvalidInput(f"{archive} exists")
    files = _scrubbed_files(test, form)
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
            staged = Path(scratch, out.name)
            shutil.copytree(PROVISIONING, staged / "provisioning")
            for name, text in files.items():
                (staged / name).parent.mkdir(parents=True, exist_ok=True)
                (staged / name).write_text(text, "utf-8")
            (staged / "reproduce.sh").chmod(0o755)
            with tarfile.open(packed := Path(scratch, "packed"), "w:gz") as tar:
                tar.add(staged, out.name, filter=as_root)
            staged.replace(out)
            packed.replace(archive)
    except OSError as error:
        raise InvalidInput(f"cannot write {out}: {error}") from error
    return archive


def _scrubbed_files(test: StoredTest, form: str | None) -> dict[str, str]:
    trial, control = test.trial(), test.control()
    if trial is None or not trial.history.of(Began):
        raise InvalidInput(f"the history of {test.result['id']} is no longer in {test.run}")
    scrub = Scrubber(trial.history, *[control.history] if control else [])
    tally = tallies(load_run(test.run))[test.key]
    files = {
        "reproduce.sh": reproducer(trial.history, test.result),
        "issue.md": issue_text(form, trial, control, test.result, tally),
        "Vagrantfile": _vagrantfile(test.result["lab"]),
        **dict(_evidence(trial, "evidence")),
        **dict(_evidence(control, "evidence/control") if control else []),
    }
    if (scenario := trial.folder / "scenario.yaml.txt").exists():
        files["scenario.yaml"] = read_text(scenario)
    scrubbed = {name: scrub(text) for name, text in files.items()}
    return scrubbed | {"lab/Vagrantfile": (LAB / "Vagrantfile").read_text()}


def _evidence(trial: StoredTrial, folder: str) -> Iterator[tuple[str, str]]:
    yield f"{folder}/history.jsonl", (trial.folder / "history.jsonl").read_text("utf-8", "replace")
    for name, text in trial.logs():
        if text:
            yield f"{folder}/{name}", text


def _vagrantfile(lab: dict[str, str]) -> str:
    distro = "kubeadm" if lab["distro"] == "kubeadm" else "microk8s"
    system = lab["os"] if lab["os"].startswith("ubuntu") else "ubuntu-24.04"
    minor = ".".join(lab["kubernetes"].split(".")[:2])
    return render(
        "Vagrantfile",
        lab=lab,
        distro=distro,
        system=system,
        kubernetes=lab["kubernetes"] if distro == "kubeadm" else minor,
        was_run=(lab["provider"], lab["os"], lab["distro"]) == ("vagrant", system, distro),
    )
