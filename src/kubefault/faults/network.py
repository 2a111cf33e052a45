"""Faults that act on a node's network."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from kubefault.faults.base import Fault, Target
from kubefault.judge.selection import Pods
from kubefault.judge.values import quantity
from kubefault.schema import Seconds, Text, as_text, matching, problem

NETWORK_SCRIPT = Path(__file__).with_suffix(".sh")


def _bytes(value: Any) -> int:
    if (amount := quantity(str(as_text(value)))) is None or amount < 0:
        raise problem(f"{value!r} is not a number of bytes, such as 1Mi")
    return int(amount)


class CutNetwork(Fault):
    """Drop a node's packets, but not the lab's own. Proof: a connection gets no answer."""

    name = "cut-network"
    script = Path(__file__).with_name("cut-network.sh")
    helpers = (NETWORK_SCRIPT,)

    peer: Literal["api", "nodes"] = Field(
        description="The API server's own port, but not the `kubernetes` Service; "
        "or all other nodes and their pods."
    )

    def environment(self, target: Target) -> dict[str, str]:
        return super().environment(target) | {"API_PORT": str(target.layout.api_port)}


class DegradeNetwork(Fault):
    """Lose or delay the packets that a pod or a node sends. Proof: one that was lost or late."""

    name = "degrade-network"
    script = Path(__file__).with_name("degrade-network.sh")
    helpers = (NETWORK_SCRIPT,)

    pod: Pods | None = Field(
        None, description="The pod. With none, all that the node sends to other nodes."
    )
    loss: Annotated[Text, matching(r"(100|\d?\d(\.\d+)?)%", "a share, such as 30%")] = Field(
        "0%", description="How many of them are lost."
    )
    delay: Seconds | None = Field(None, description="How late the others are.")

    @model_validator(mode="after")
    def _does_harm(self) -> Self:
        if not (self.delay or float(self.loss.removesuffix("%"))):
            raise problem("degrade-network takes `loss`, `delay` or both")
        return self


class DisturbRegistry(Fault):
    """Stall or drop each pull from the lab's registry, part of the way. Proof: one that met it."""

    name = "disturb-registry"
    script = Path(__file__).with_name("disturb-registry.sh")
    runs_on_first_node = True

    mode: Literal["stall", "drop"] = Field(
        description="The connection stays open and silent, or is reset."
    )
    after: Annotated[int, BeforeValidator(_bytes)] = Field(
        2**20, description="Bytes that a connection gets first, as in `1Mi`. Small images pass."
    )
