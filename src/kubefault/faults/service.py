"""Faults that act on systemd services."""

from pathlib import Path

from pydantic import Field

from kubefault.faults.base import Fault, KillMode


class RestartService(Fault):
    """Restart a service through systemd. Proof: the unit has a new invocation ID."""

    name = "restart-service"
    script = Path(__file__).with_name("restart-service.sh")
    seconds = 300

    unit: str = Field(description="`kubelet`, `runtime` or a unit's name.")
    kill_mode: KillMode | None = Field(None, description="For this restart, in place of its own.")


class StopService(Fault):
    """Stop a service through systemd. Proof: systemd says that it does not run."""

    name = "stop-service"
    script = Path(__file__).with_name("stop-service.sh")
    seconds = 300

    unit: str = Field(description="`kubelet`, `runtime` or a unit's name.")
    kill_mode: KillMode | None = Field(None, description="For this stop, in place of its own.")
