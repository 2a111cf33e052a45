"""How scenarios and faults name API objects: `pod/web`, `web`, or by their labels."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from kubefault.schema import Count, Model, ObjectName, Text, as_text, problem

_SAME_KIND = {"pods": "pod", "po": "pod", "events": "event", "nodes": "node"}
_REQUIREMENT = re.compile(r"\s*(!(?!.*=)|)([\w./-]+)\s*(?:(==?|!=)\s*([\w.-]*))?\s*")


def _valid_selector(selector: str) -> str:
    if not all(_REQUIREMENT.fullmatch(part) for part in selector.split(",")):
        raise problem(f"{selector!r} is not a selector such as app=web,tier!=db")
    return selector


class Selection(Model):
    kind: Annotated[str, AfterValidator(lambda k: _SAME_KIND.get(k.lower(), k.lower()))] = "pod"
    name: Text | None = None
    selector: Annotated[str, AfterValidator(_valid_selector)] | None = None
    namespace: ObjectName = "default"
    count: Count | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_short_forms(cls, data: Any) -> Any:
        if isinstance(text := as_text(data), str):
            data = {"name": text}
        if not isinstance(data, dict):
            return data
        if isinstance(name := data.get("name"), str) and "/" in name:
            data = data | dict(zip(("kind", "name"), name.split("/", 1), strict=True))
        if isinstance(labels := data.get("selector"), dict):
            data = data | {"selector": ",".join(f"{k}={as_text(v)}" for k, v in labels.items())}
        return data

    @model_validator(mode="after")
    def _named_one_way(self) -> Self:
        if bool(self.name) == bool(self.selector):
            raise problem("give either a name or a selector")
        return self

    @model_serializer(mode="wrap")
    def _to_short_form(self, long_form: SerializerFunctionWrapHandler) -> Any:
        is_short = self.name and self.namespace == "default" and self.count is None
        return str(self) if is_short else long_form(self)

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}" if self.name else f"{self.kind} with {self.selector}"

    def in_words(self) -> str:
        """With all that tells it from another."""
        namespace = f" in {self.namespace}" * (self.namespace != "default")
        return f"{self}{namespace}" + f" ({self.count} of them)" * (self.count is not None)

    @property
    def label_keys(self) -> set[str]:
        parts = self.selector.split(",") if self.selector else []
        return {found[2] for found in map(_REQUIREMENT.fullmatch, parts) if found}

    def covers(self, item: Mapping[str, Any]) -> bool:
        metadata = item["metadata"]
        if metadata.get("namespace", self.namespace) != self.namespace:
            return False
        if self.selector is None:
            return bool(metadata["name"] == self.name)
        labels = metadata.get("labels", {})
        return all(_meets(part, labels) for part in self.selector.split(","))


def _only_pods(selection: Selection) -> Selection:
    if selection.kind != "pod":
        advice = "name pods by their labels, as in `{selector: app=web}`"
        raise problem(f"this takes a pod, not {selection}; {advice}")
    return selection


Pods = Annotated[Selection, AfterValidator(_only_pods)]


def uid_on_node(pod: Mapping[str, Any]) -> str:
    """The UID in a pod's cgroup and folder. A static pod's differs from that of its mirror."""
    metadata = pod["metadata"]
    return str(metadata.get("annotations", {}).get("kubernetes.io/config.mirror", metadata["uid"]))


def has_ended(pod: Mapping[str, Any]) -> bool:
    return pod.get("status", {}).get("phase") in ("Succeeded", "Failed")


def _meets(requirement: str, labels: Mapping[str, str]) -> bool:
    parsed = _REQUIREMENT.fullmatch(requirement)
    assert parsed is not None
    negated, key, operator, value = parsed.groups()
    if operator is None:
        return (key in labels) != bool(negated)
    return (labels.get(key) == value) != (operator == "!=")
