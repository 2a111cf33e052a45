"""A fault's recorded scripts as one function, whose argument names the phase."""

import re
from typing import get_args

from kubefault.faults.base import Phase
from kubefault.judge.history import FaultBegan
from kubefault.report.export.bash import pruned, word
from kubefault.report.export.names import with_real_names

_PHASES: tuple[str, ...] = get_args(Phase)


def fault_body(fault: FaultBegan) -> str:
    """It also answers `lasts`, and a phase that the fault does not have succeeds."""
    bare = {phase: _without_call(phase, script) for phase, script in fault.scripts.items()}
    if len(set(bare.values())) == 1 and len(bare) > 1:
        definitions = pruned(bare["inject"], " ".join(bare)) + "\n\n"
        calls = {
            phase: f"{'set -e; ' * _is_strict(s)}{phase}" for phase, s in fault.scripts.items()
        }
    else:
        definitions = ""
        calls = {phase: f"bash -c {word(with_real_names(s))}" for phase, s in fault.scripts.items()}
    calls["lasts"] = "true" if "undo" in fault.scripts else "false"
    cases = [f"{phase}) {calls[phase]} ;;" for phase in (*_PHASES, "lasts") if phase in calls]
    return definitions + "\n".join(["case $1 in", *cases, "esac"])


def _is_strict(script: str) -> bool:
    return script.startswith("set -e\n")


def _without_call(phase: str, script: str) -> str:
    return re.sub(rf"\Aset -e\n|\n{phase}\n\Z", "", script)
