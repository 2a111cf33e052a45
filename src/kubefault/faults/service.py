"""Faults that act on systemd services."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from kubefault.faults.base import Fault, KillMode, Target
from kubefault.schema import Text, matching

_Key = Annotated[str, matching(r"[A-Za-z]+", "a setting of systemd, such as WatchdogSec")]
_Line = Annotated[Text, matching(r".*", "one line")]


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


class ConfigureService(Fault):
    """Give a service other settings, and restart it. Proof: systemd runs it with that drop-in."""

    name = "configure-service"
    script = Path(__file__).with_name("configure-service.sh")
    seconds = 300

    unit: str = Field(description="`kubelet`, `runtime` or a unit's name.")
    settings: dict[_Key, _Line] = Field(
        min_length=1, description="Of its `[Service]` section, such as `{WatchdogSec: 30s}`."
    )

    def environment(self, target: Target) -> dict[str, str]:
        lines = "\n".join(f"{key}={value}" for key, value in self.settings.items())
        return {"UNIT": target.layout.unit(self.unit), "SETTINGS": lines}
