"""The part of a script that is the same for every bug, without what this one does not use."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from kubefault.faults import traps
from kubefault.judge.conditions import CONDITION_KINDS
from kubefault.judge.probes import Probe
from kubefault.record import census, logs, processes, question, traffic
from kubefault.report.export.bash import pruned

_HERE = Path(__file__).parent
_SHELL = (
    "run",
    "setup",
    "phases",
    "checks",
    "conditions",
    "probes",
    "logs",
    "leftovers",
    "installs",
    "traffic",
    "traps",
)
_PERL = (
    "main", "json", "values", "paths", "api", "objects", "rollouts", "claims", "processes",
    "answers", "folders", "logs", "departures", "calico",
)  # fmt: skip


@dataclass(frozen=True)
class Library:
    functions: str
    files: dict[str, str]
    """What the script writes into its folder when it starts."""

    @classmethod
    def for_use_by(cls, user: str, nodes: int = 1) -> Self:
        names = [*_SHELL, "one-node" if nodes == 1 else "several-nodes"]
        shell = "\n".join((_HERE / f"shell/{name}.sh").read_text() for name in names)
        perl = "\n".join((_HERE / f"perl/{name}.pl").read_text() for name in _PERL)
        functions = pruned(shell, user)
        judge = pruned(perl, f"{user}\n{functions}")
        files = {
            "judge.pl": judge,
            "processes.sh": processes.SCRIPT,
            "installed.sh": census.INSTALLED_SCRIPT,
            "question.sh": Path(question.__file__).with_suffix(".sh").read_text(),
            "logs.pl": logs.SCRIPT,
            "traffic-address.sh": traffic.ADDRESS_SCRIPT,
            "traffic-start.sh": traffic.START_SCRIPT,
            "traffic-client.pl": traffic.CLIENT,
            "trap.sh": pruned(traps.TRAP_SCRIPT, "await is_armed disarm let_go"),
            "trap.pl": traps.TRAP_PROGRAM,
        }
        used = {name: text for name, text in files.items() if name in functions + judge}
        probes = [kind for kind in CONDITION_KINDS.values() if issubclass(kind, Probe)]
        used |= {probe_file(kind): kind.script() for kind in probes if probe_file(kind) in user}
        return cls(functions, used)


def probe_file(kind: type[Probe]) -> str:
    return f"probe-{kind.key}.sh"
