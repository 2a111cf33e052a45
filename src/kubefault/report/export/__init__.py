"""A violation as a folder that a maintainer can use without kubefault."""

import tarfile
import tempfile
from pathlib import Path

from kubefault.errors import InvalidInput
from kubefault.host.archive import as_root
from kubefault.judge.history import Began
from kubefault.record.secrets.places import noted_in
from kubefault.report.changes import tallies
from kubefault.report.difference import compare, text_of, variants_that_held
from kubefault.report.export.bug import steps_that_matter
from kubefault.report.export.dependence import refuse_dependent_checks
from kubefault.report.export.evidence import Evidence
from kubefault.report.export.inputs import inputs_of
from kubefault.report.export.issue import issue_text
from kubefault.report.export.python_file import literals_of, scrubbed_python
from kubefault.report.export.scenario_file import contents_of, scrubbed_scenario
from kubefault.report.export.script import reproducer
from kubefault.report.export.scrub import Scrubber
from kubefault.report.export.setup import Setup
from kubefault.report.export.stock import StockLab
from kubefault.report.export.vagrant import write_vagrant_lab
from kubefault.report.stored import StoredTest, find_runs, load_run
from kubefault.run.runner import PYTHON_COPY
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
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent) as scratch:
            _fill(staged := Path(scratch, "folder"), test, form)
            with tarfile.open(packed := Path(scratch, "archive"), "w:gz") as tar:
                tar.add(staged, out.name, filter=as_root)
            staged.replace(out)
            packed.replace(archive)
    except OSError as error:
        raise InvalidInput(f"cannot write {out}: {error}") from error
    return archive


def _fill(folder: Path, test: StoredTest, form: str | None) -> None:
    trial, control = test.trial(), test.control()
    if trial is None or not trial.history.of(Began):
        raise InvalidInput(f"the history of {test.result['id']} is no longer in {test.run}")
    evidence = [Evidence.of(each) for each in (trial, control) if each]
    scenario = trial.folder / "scenario.yaml.txt"
    source = read_text(scenario) if scenario.exists() else ""
    python = trial.folder / PYTHON_COPY
    code = read_text(python) if python.exists() else ""
    entries = [entry for each in evidence for entry in each.entries]
    inputs = inputs_of(trial.history.of(Began)[0], test.run)
    texts = [text for each in inputs.values() for text in each.texts()]
    written = [*contents_of(source), *(literals_of(code) if code else ())]
    scrub = Scrubber(
        steps=[*(e["step"] for e in entries if "step" in e), *written, *texts],
        records=[*entries, test.result],
        logs=[text for each in evidence for text in each.texts()],
        noted=noted_in(trial.folder),
    )
    refuse_dependent_checks(evidence[0].entries, steps_that_matter(trial.history)[-1].index, scrub)
    if source:
        _write(folder / "scenario.yaml", scrubbed_scenario(source, scrub))
    if code:
        name = Path(test.key.source.partition("::")[0]).stem or "test"
        _write(folder / f"{scrub.text(name)}.py", scrubbed_python(code, scrub))

    # From here on, nothing reads what has not been scrubbed.
    trial = evidence[0].write(folder / "evidence", scrub)
    control = control and evidence[1].write(folder / "evidence/control", scrub)
    inputs = {key: each.scrubbed(scrub) for key, each in inputs.items()}
    result = scrub.data(test.result)
    rate = scrub.text(tallies(tests := load_run(test.run))[test.key].rate)
    # The variants that held only change the order: none of their text is taken.
    differences = compare(trial, control, variants_that_held(test, tests))
    twin = control.history if control else None
    _write(folder / "issue.md", issue_text(form, trial.history, twin, result, rate, differences))
    if differences.ranked:
        _write(folder / "evidence/differences.txt", text_of(differences))
    setup = Setup(stock := StockLab.of(trial.history), inputs)
    setup.write_archives(folder)
    script = reproducer(trial.history, result, twin, setup)
    _write(folder / "reproduce.sh", script)
    (folder / "reproduce.sh").chmod(0o755)
    write_vagrant_lab(folder, stock, setup)


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, "utf-8")
