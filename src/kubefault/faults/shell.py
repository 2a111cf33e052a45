"""A fault written in the scenario itself."""

from pydantic import Field

from kubefault.faults.base import Fault, Phase, Target, strict_unless_question
from kubefault.schema import Text


class Shell(Fault):
    """Run a script of your own, with its proof."""

    name = "shell"

    run: Text = Field(description="Breaks the node.")
    landed: Text = Field(description="Exits 1 before `run`, and 0 for as long as the fault lasts.")
    undo: Text | None = Field(None, description="Takes the fault away, if it is one that lasts.")

    def scripts(self) -> dict[Phase, str]:
        given: dict[Phase, str | None] = {
            "inject": self.run,
            "landed": self.landed,
            "undo": self.undo,
        }
        return {p: strict_unless_question(p, text) for p, text in given.items() if text is not None}

    def environment(self, target: Target) -> dict[str, str]:
        return {}
