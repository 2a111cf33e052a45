"""The checkup as one scrubbed file, to attach to a report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kubefault.checkup.anonymity import anonymiser
from kubefault.checkup.host_facts import host_facts
from kubefault.checkup.stages import Row, table
from kubefault.errors import InvalidInput
from kubefault.judge.history import Checked, Trouble
from kubefault.lab.spec import LabSpec
from kubefault.record.secrets.places import noted_in
from kubefault.report.stored import StoredTrial

_TAIL_LINES = 60


def write_attachment(
    run: Path, spec: LabSpec, described: Mapping[str, str], rows: Sequence[Row]
) -> Path:
    facts = {
        "Host": _listed(host_facts()),
        "The lab that was asked for": _listed(_asked_for(spec)),
        "The lab that ran": _listed(described) or "No lab answered.",
    }
    bad = [row for row in rows if row.result in ("FAILED", "interrupted")]
    folders = [folder for row in bad for folder in row.evidence]
    logs = {title: text for folder in folders for title, text in _logs_in(folder)}
    anonymous = anonymiser(
        [*facts.values(), *(row.said for row in rows), *logs.values()],
        [noted for folder in folders for noted in noted_in(folder)],
    )
    # Scrubbed first and cut afterwards, because half a secret would not be recognised.
    sections = {
        **{title: anonymous(text) for title, text in facts.items()},
        "Stages": table([replace(row, said=anonymous(row.said)) for row in rows]),
        **{f"{row.stage}: {row.result}": anonymous(row.said) for row in bad},
        **{f"The end of {title}": _tail(anonymous(text)) for title, text in logs.items()},
    }
    file = run / "doctor.txt"
    try:
        with file.open("x", encoding="utf-8", errors="replace") as out:
            out.write("kubefault doctor --deep\n")
            out.writelines(f"\n== {title} ==\n{text}\n" for title, text in sections.items())
    except OSError as error:
        raise InvalidInput(f"cannot write {file}: {error.strerror}") from error
    return file


def _asked_for(spec: LabSpec) -> dict[str, str]:
    """Set-up steps by their names alone: what is in them is the user's own."""
    return {
        "lab": spec.label,
        "provider": spec.provider,
        "accelerator": spec.accelerator,
        "nodes": f"{spec.nodes}, each with {spec.hardware.cpus} CPUs, {spec.hardware.memory} MiB",
        "set-up": ", ".join(step.key for step in spec.steps) or "none",
    }


def _logs_in(attempt: Path) -> Iterator[tuple[str, str]]:
    for folder in (attempt, attempt / "control"):
        trial, name = StoredTrial(folder), folder.relative_to(attempt.parent)
        events = [f"{c.name}: {c.verdict}: {c.evidence}" for c in trial.history.of(Checked)]
        events += [trouble.message for trouble in trial.history.of(Trouble)]
        for log, text in [("history.jsonl, in words", "\n".join(events)), *trial.logs()]:
            if text.strip():
                yield f"{name}/{log}", text


def _listed(facts: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: {value}" for name, value in facts.items())


def _tail(text: str) -> str:
    return "\n".join(text.splitlines()[-_TAIL_LINES:])
