"""Traps: holding a stock Go program at a function, or at a logged line, for a fault to strike."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from kubefault.faults.base import LIBRARY
from kubefault.faults.process import FINDING_SCRIPT
from kubefault.node.layout import Layout
from kubefault.node.programs import PROGRAMS_SCRIPT
from kubefault.schema import Model, Pattern, matching, problem

_HERE = Path(__file__).parent

Function = Annotated[str, matching(r"\S+", "a Go function's name, such as (*task).Start")]
Program = Annotated[str, matching(r"\w[\w.-]*|/.+", "a process's name, or a program's path")]


def _perl(main: str) -> str:
    return "\n".join((_HERE / name).read_text() for name in ("functions.pl", "probes.pl", main))


def _shell(main: str) -> str:
    files = [LIBRARY, PROGRAMS_SCRIPT, FINDING_SCRIPT, _HERE / "program.sh", _HERE / main]
    return "\n".join(map(Path.read_text, files))


TRAP_SCRIPT, TRAP_PROGRAM = _shell("trap.sh"), _perl("trap.pl")
TRACE_SCRIPT, TRACE_PROGRAM = _shell("trace.sh"), _perl("trace.pl")


class When(Model):
    enters: Function | None = None
    returns: Function | None = None
    journal: Pattern | None = None
    process: Program | None = Field(None, description="By default, the fault's own.")
    hit: int = Field(1, ge=1, le=10**9, description="Which time, counting from this step.")
    unit: str = Field("kubelet", description="Whose journal.")

    @model_validator(mode="after")
    def _is_one_moment(self) -> Self:
        if [self.enters, self.returns, self.journal].count(None) != 2:
            raise problem("`when` takes exactly one of enters, returns and journal")
        if self.journal == "":
            raise problem("`journal` is empty; say which line springs the trap", "journal")
        for key in self.model_fields_set & ({"hit"} if self.journal else {"unit"}):
            raise problem(f"`{key}` does not go with `{self.point}`", key)
        return self

    @property
    def point(self) -> str:
        return "enters" if self.enters else "returns" if self.returns else "journal"

    def __str__(self) -> str:
        if self.journal:
            return f"{self.unit} logs {self.journal!r}"
        verb = f"enters {self.enters}" if self.enters else f"returns from {self.returns}"
        return f"{self.process} {verb}" + f" (hit {self.hit})" * (self.hit > 1)

    def environment(self, layout: Layout) -> dict[str, str]:
        shared = {"POINT": self.point, "TRAPPED": self.process or ""}
        if self.journal is None:
            return shared | {"FUNCTION": self.enters or self.returns or "", "HIT": str(self.hit)}
        unit = self.unit if self.unit == "kernel" else layout.unit(self.unit)
        return shared | {"PATTERN": self.journal, "UNIT": unit}
