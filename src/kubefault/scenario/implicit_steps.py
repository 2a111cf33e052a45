"""Steps that nobody writes: what a Python test does by itself, and what stands in a control."""

from typing import Literal, Self

from pydantic import Field

from kubefault.faults.traps import When
from kubefault.scenario.steps import Action, BaseStep


class IdleStep(Action):
    """Time that passes. With no `instead_of`, it is a pause that a Python test made."""

    idle: float
    instead_of: Literal["fault", "cause", "step"] | None = None
    trap: When | None = None
    """With one, the steps go on, and it is the process that idles when it gets there."""

    @property
    def called(self) -> str:
        return self.name or "the hold"

    @property
    def title(self) -> str:
        if self.trap:
            return f"hold for {self.idle:.1f} s, when {self.trap}"
        return f"idle for {self.idle:.0f} s"


class CommandStep(Action):
    """A script that went through `node` or `host`. Whatever its exit status, the test goes on."""

    command: str
    env: dict[str, str] = Field({})

    def allowing_for(self, slowness: float) -> Self:
        return self

    @property
    def title(self) -> str:
        first_line = self.command.strip().partition("\n")[0][:70]
        return f"command: {first_line}{' ...' * (first_line != self.command.strip())}"


class AssertStep(BaseStep):
    """A plain `assert` that failed, or the same one where a later run got past it."""

    assert_: str = Field(alias="assert")
    """Its place, such as `test_web.py:12`."""
    held: bool = False
    evidence: str

    @property
    def check(self) -> str:
        return f"assert at {self.assert_}"

    @property
    def title(self) -> str:
        return self.check


IMPLICIT_KINDS: dict[str, type[BaseStep]] = {
    "idle": IdleStep,
    "command": CommandStep,
    "assert": AssertStep,
}


def is_pause(step: BaseStep) -> bool:
    return isinstance(step, IdleStep) and step.instead_of is None
