"""What Allure shows of a lab test. Imported only in a run that has `--alluredir`."""

import hashlib
import json
import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import allure_commons.model2 as model
from allure_commons.types import AttachmentType, LinkType

from kubefault.judge.history import Began
from kubefault.report.categories import category_of
from kubefault.report.difference import differences_of, text_of
from kubefault.report.steps import steps_of
from kubefault.report.stored import StoredTest, StoredTrial
from kubefault.run.results import AttemptResult

# Allure tells categories by status and message, so each message starts with its category.
_STATUS = {
    "reproduced": "passed",
    "no longer reproduces": "failed",
    "new violation": "failed",
    "failed": "failed",
    "lab error": "broken",
    "inconclusive": "broken",
}
_STEP_STATUS = {"violated": "failed", "unknown": "broken", "failed": "broken"}
_HEADING = b"# kubefault writes the rest of this file"


def describe(
    listener: Any,
    test: StoredTest,
    own_parameters: Sequence[str],
    earlier: Sequence[StoredTest] = (),
) -> None:
    """Fill in the open result. `listener` is allure-pytest's plugin."""
    shown, result = listener.allure_logger.get_test(None), test.result
    category = category_of(result)
    if category in _STATUS:
        shown.status = _STATUS[category]
        trace = shown.statusDetails and shown.statusDetails.trace
        shown.statusDetails = model.StatusDetails(
            message=f"{category}: {result['reason']}", trace=trace
        )
    # Allure merges results that share this, and it must not depend on where the project lies.
    shown.historyId = hashlib.sha256(" ".join(test.key).encode()).hexdigest()
    shown.parameters = [p for p in shown.parameters if p.name not in own_parameters]
    settings = {"variant": result["variant"], **result["lab"]}
    shown.parameters += [model.Parameter(name, value) for name, value in settings.items() if value]
    shown.links += [model.Link(LinkType.ISSUE, url, url) for url in result["upstream"]]
    # As HTML, because a description is otherwise read as Markdown.
    shown.descriptionHtml = f"<p>{escape(result['summary'])}</p>"

    if (differences := differences_of(test, earlier)).ranked:
        listener.attach_data(text_of(differences), "differences", AttachmentType.TEXT, None)
    for prefix, trial in {"": test.trial(), "control/": test.control()}.items():
        if trial and (steps := _steps(trial)):
            whole = model.TestStepResult(
                name="the control: the same steps without the fault",
                status=_STEP_STATUS.get(result["control"] or "", "passed"),
                start=steps[0].start,
                stop=steps[-1].stop,
                steps=steps,
            )
            shown.steps += [whole] if prefix else steps
            for name, text in trial.logs():
                if text:
                    listener.attach_data(text, prefix + name, AttachmentType.TEXT, None)
    if result["leftovers"]:
        census = json.dumps(result["leftovers"], indent=1)
        listener.attach_data(census, "leftovers", AttachmentType.JSON, None)


def write_run_files(folder: Path, results: Sequence[AttemptResult]) -> None:
    """A project may have put both files there itself, and its entries stay."""
    _add_categories(folder / "categories.json")
    _add_environment(folder / "environment.properties", results)


def _add_categories(file: Path) -> None:
    ours = [
        {"name": name.capitalize(), "matchedStatuses": [status], "messageRegex": f"{name}: .*"}
        for name, status in _STATUS.items()
    ]
    try:
        present = json.loads(file.read_bytes()) if file.exists() else []
    except ValueError:
        return  # not ours to mend
    if isinstance(present, list) and (missing := [c for c in ours if c not in present]):
        file.write_text(json.dumps([*present, *missing], indent=1))


def _add_environment(file: Path, results: Sequence[AttemptResult]) -> None:
    """Ours are the last lines, below a heading."""
    theirs = file.read_bytes().partition(_HEADING)[0] if file.exists() else b""
    lines = [*theirs.splitlines(), _HEADING]
    for setting in results[0]["lab"]:
        values = sorted({str(value) for result in results if (value := result["lab"].get(setting))})
        lines.append(f"{setting}={re.sub(r'[^ -~]', '?', ', '.join(values))}".encode())
    file.write_bytes(b"\n".join(lines) + b"\n")


def _steps(trial: StoredTrial) -> list[model.TestStepResult]:
    return [
        model.TestStepResult(
            name=ran.title,
            status=_STEP_STATUS.get(ran.state, "passed"),
            statusDetails=model.StatusDetails(message=ran.detail) if ran.detail else None,
            start=round(1000 * (began.epoch + ran.began)),
            stop=round(1000 * (began.epoch + ran.ended)),
        )
        for began in trial.history.of(Began)
        for ran in steps_of(trial.history)
    ]
