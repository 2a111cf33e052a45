"""Faults that act on a node's network."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from kubefault.faults.base import Fault, Target


class CutNetwork(Fault):
    """Drop a node's packets, but not the lab's own. Proof: a connection gets no answer."""

    name = "cut-network"
    script = Path(__file__).with_name("cut-network.sh")

    peer: Literal["api", "nodes"] = Field(
        description="The API server's own port, but not the `kubernetes` Service; "
        "or all other nodes and their pods."
    )

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"API_PORT": str(target.layout.api_port)}
