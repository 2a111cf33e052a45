"""Faults that are aimed at one process, or at a pod's sandbox."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from kubefault.faults.base import Fault, Phase, Target
from kubefault.faults.paths import NodePath, resolved
from kubefault.judge.selection import Pods
from kubefault.schema import Pattern, Seconds, matching, problem

FINDING_SCRIPT = Path(__file__).with_name("process.sh")
_NEEDS_POD = "say whose {} it is, as in `pod: web`"


class _ProcessFault(Fault):
    helpers = (FINDING_SCRIPT,)

    process: Annotated[str, matching(r"\w[\w.-]*", "a process's name")] = Field(
        description="`kubelet`, `runtime`, a pod's `shim` or first `container`, "
        "or the oldest process of another name."
    )
    pod: Pods | None = Field(None, description="The pod, for `shim` and `container`.")

    @model_validator(mode="after")
    def _names_its_pod(self) -> Self:
        if self.pod and self.process not in ("shim", "container"):
            raise problem("`pod` goes only with `process: shim` or `container`")
        if self.process == "container" and not self.pod:
            raise problem(_NEEDS_POD.format("container"))
        return self

    @property
    def own_process(self) -> str | None:
        return None if self.pod else self.process

    @property
    def why_it_needs_a_trap(self) -> str:
        return _NEEDS_POD.format("shim") * (self.own_process == "shim")


class _Signal(_ProcessFault):
    script = Path(__file__).with_name("signal-process.sh")

    on_log: Pattern | None = Field(
        None, description="Go on to the next step, and strike when a line matches this."
    )
    unit: str = Field("kubelet", description="Whose journal `on_log` reads.")


class KillProcess(_Signal):
    """Send SIGKILL, behind systemd's back. Proof: that process has ended."""

    name = "kill-process"

    def scripts(self) -> dict[Phase, str]:
        """Only the wait for a line is something that lasts."""
        left_out = () if self.on_log else ("witness", "undo")
        return {phase: text for phase, text in super().scripts().items() if phase not in left_out}

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"SIGNAL": "KILL"}


class FreezeProcess(_Signal):
    """Send SIGSTOP, and SIGCONT to undo it. Proof: the kernel shows the process as stopped."""

    name = "freeze-process"

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"SIGNAL": "STOP"}


class _Syscall(_ProcessFault):
    script = Path(__file__).with_name("disturb-syscall.sh")

    syscall: Annotated[str, matching(r"\w+(,\w+)*", "a system call's name")] = Field(
        description="Such as `umount2`, or several with commas between."
    )
    file: NodePath | None = Field(None, description="Only the calls that name this file.")

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"FILE": resolved(self.file, target)}


class DelaySyscall(_Syscall):
    """Hold up a process's calls, with strace. Proof: a call that was delayed."""

    name = "delay-syscall"

    delay: Seconds = Field(description="Before each call begins.")

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"TAMPERING": f"delay_enter={self.delay:g}s"}


class FailSyscall(_Syscall):
    """Make a process's calls fail, with strace. Proof: a call that got the error."""

    name = "fail-syscall"

    error: Annotated[str, matching(r"E[A-Z0-9]+", "an error's name, such as ENOSPC")] = Field(
        "EIO", description="What the call returns."
    )

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"TAMPERING": f"error={self.error}"}


class StopSandbox(Fault):
    """Stop a pod's sandbox through the CRI, unknown to the kubelet. Proof: its processes end."""

    name = "stop-sandbox"
    script = Path(__file__).with_name("stop-sandbox.sh")
    helpers = (FINDING_SCRIPT,)

    pod: Pods = Field(description="The pod.")
