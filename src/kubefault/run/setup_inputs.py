"""Keeping the inputs of a lab's set-up steps in a run's folder, for an export to carry."""

import tempfile
from pathlib import Path

from kubefault.errors import LabError
from kubefault.host.archive import pack
from kubefault.lab.setting_up import record_of
from kubefault.lab.spec import LabSpec
from kubefault.progress import log
from kubefault.setup.base import Inputs


def archive_of(run_folder: Path, inputs: str) -> Path:
    """`inputs` is a `SetupRan`'s."""
    return run_folder / "setup-inputs" / f"{Path(inputs).name}.tar"


def keep_inputs(run_folder: Path, spec: LabSpec) -> None:
    """For a violated test. What cannot be kept costs the export, and not the verdict."""
    for step in (step for step in spec.steps if step.is_portable):
        try:
            name = record_of(step, precedes_install=False).inputs
            if name and not archive_of(run_folder, name).exists():
                _write(step.inputs(), archive_of(run_folder, name))
        except (LabError, OSError) as error:
            log.warning("the inputs of `%s` are not kept for an export: %s", step.key, error)


def _write(inputs: Inputs, archive: Path) -> None:
    """Whole or not at all, because parallel workers may write the same one."""
    archive.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=archive.parent) as scratch:
        with (staged := Path(scratch, archive.name)).open("wb") as file:
            pack(inputs, file)
        staged.replace(archive)
