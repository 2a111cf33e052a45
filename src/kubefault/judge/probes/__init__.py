"""Conditions that a script of their own samples, in the lab and in an export alike.

One more takes a model here, a script beside it, and a key in `CONDITION_KINDS`.
"""

import json
from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from kubefault.judge.comparisons import BaseCondition, Compared
from kubefault.judge.paths import NodePath, PodPath
from kubefault.judge.phrases import is_or_not, on
from kubefault.schema import NodeName, Text, matching, problem

_HERE = Path(__file__).parent


class Probe(BaseCondition):
    """Its script is `KEY.sh`, and answers as `library.sh` describes."""

    is_sampled_on_demand = True
    key: ClassVar[str]

    node: NodeName = "node1"

    @classmethod
    def script(cls) -> str:
        return "\n".join((_HERE / f"{name}.sh").read_text() for name in ("library", cls.key))

    @property
    def place(self) -> str | PodPath | None:
        """The script gets it as $PLACE."""
        return None

    @property
    def asked_from(self) -> str:
        """Where the script runs. If that is not `node`, it gets the node's $ADDRESS."""
        return self.node

    @property
    def comparison(self) -> Compared:
        return self if isinstance(self, Compared) else Compared()

    @property
    def subject(self) -> str:
        return str(self.place)

    @property
    def identity(self) -> str:
        """Conditions that differ only in the values that they compare with share their samples."""
        place = self.place.plain() if isinstance(self.place, PodPath) else self.place
        return json.dumps([self.key, self.node, place, self.parameters()])

    def parameters(self) -> dict[str, str]:
        """The script's environment. The role in a `UNIT` is replaced by the unit's name."""
        return {"COMPARES": "yes" * self.comparison.has_comparison}

    def sentence(self, subject: str, value: str | None) -> str:
        """The evidence. There is no value if the script found nothing."""
        raise NotImplementedError

    @model_validator(mode="after")
    def _has_one_node(self) -> Self:
        if isinstance(self.place, PodPath) and "node" in self.model_fields_set:
            raise problem("a pod's path is on the pod's node, so leave `node` out", "node")
        return self


class FileIs(Probe, Compared):
    key = "file"

    file: NodePath

    @property
    def place(self) -> str | PodPath:
        return self.file

    @property
    def comparison(self) -> Compared:
        """Stripped, as the content is."""
        is_text = isinstance(self.is_, str)
        return self.model_copy(update={"is_": str(self.is_).strip()}) if is_text else self

    def in_words(self, *, is_denied: bool = False) -> str:
        subject = self.subject + on(self.node)
        if self.has_comparison:
            return f"the content of {subject} {self.comparison_in_words(is_denied=is_denied)}"
        return f"{subject} {'does not exist' if is_denied else 'exists'}"

    def sentence(self, subject: str, value: str | None) -> str:
        if value is None:
            return f"{subject} does not exist"
        shown = repr(value[:200]) + " ..." * bool(value[200:])
        return f"{subject} holds {shown}" if self.has_comparison else f"{subject} exists"


class Mounted(Probe):
    key = "mounted"

    mounted: NodePath

    @property
    def place(self) -> str | PodPath:
        return self.mounted

    def in_words(self, *, is_denied: bool = False) -> str:
        return f"{self.subject}{on(self.node)} {is_or_not(is_denied)} a mount point"

    def sentence(self, subject: str, value: str | None) -> str:
        return f"{subject} is " + ("no mount point" if value is None else f"a mount of {value}")


class UnitState(Probe):
    key = "unit"

    unit: Text
    state: Literal["active", "inactive", "failed", "activating", "deactivating", "reloading"]

    @property
    def comparison(self) -> Compared:
        return Compared.model_validate({"is": self.state})

    @property
    def subject(self) -> str:
        return self.unit

    def parameters(self) -> dict[str, str]:
        return {"UNIT": self.unit}

    def in_words(self, *, is_denied: bool = False) -> str:
        return f"{self.unit}{on(self.node)} {is_or_not(is_denied)} {self.state}"

    def sentence(self, subject: str, value: str | None) -> str:
        return f"{subject} is {value}"


class Metric(Probe, Compared):
    key = "metric"

    metric: Annotated[str, matching(r"[A-Za-z_:][\w:]*", "a metric's name; labels go in `labels`")]
    labels: dict[Annotated[Text, matching(r"[A-Za-z_]\w*", "a label's name")], Text] = Field({})
    of: Literal["kubelet", "cadvisor", "resource", "probes", "runtime"] = "kubelet"

    @property
    def asked_from(self) -> str:
        """Only the control plane has credentials that a kubelet accepts."""
        return self.node if self.of == "runtime" else "node1"

    @property
    def subject(self) -> str:
        return self.metric + f"{{{','.join(self._pairs())}}}" * bool(self.labels)

    def parameters(self) -> dict[str, str]:
        asked = {"METRIC": self.metric, "LABELS": "\n".join(self._pairs()), "OF": self.of}
        return super().parameters() | asked

    def in_words(self, *, is_denied: bool = False) -> str:
        subject = f"the metric {self.subject}" + f" of {self.of}" * (self.of != "kubelet")
        if self.has_comparison:
            return f"{subject}{on(self.node)} {self.comparison_in_words(is_denied=is_denied)}"
        return f"{subject}{on(self.node)} has {'no' if is_denied else 'a'} series"

    def sentence(self, subject: str, value: str | None) -> str:
        return f"{subject} has no series" if value is None else f"{subject} is {value}"

    def _pairs(self) -> list[str]:
        """As Prometheus's text format spells them."""
        escapes = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
        return [f'{name}="{value.translate(escapes)}"' for name, value in self.labels.items()]
