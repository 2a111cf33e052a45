"""Telling whether a test and its lab are still what they were when it got its verdict."""

import json

from kubefault.errors import KubefaultError
from kubefault.host.digests import digest
from kubefault.lab.setting_up import record_of
from kubefault.lab.spec import LabSpec
from kubefault.run.plan import Plan


class Fingerprints:
    """A lab's inputs can be large, so they are read once."""

    def __init__(self) -> None:
        self._labs: dict[str, str] = {}

    def of(self, spec: LabSpec, plan: Plan, code: str = "") -> str:
        """Empty if the lab's inputs cannot be read. `code` stands for a Python test's steps."""
        if (key := repr(spec)) not in self._labs:
            try:
                setup = [record_of(step, precedes_install=False) for step in spec.steps]
            except (KubefaultError, OSError):
                return ""
            self._labs[key] = digest([key, *(step.model_dump_json() for step in setup)])
        parts = [part.plain() for part in (*plan.steps, *plan.known_bugs)]
        return digest([self._labs[key], json.dumps(parts, default=str), code])
