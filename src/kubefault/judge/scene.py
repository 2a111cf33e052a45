"""The API's objects and events, as a history had them at one moment."""

import re
from collections.abc import Collection

from kubefault.judge.history import History, Json, ObjectSeen
from kubefault.judge.selection import Selection

# What stands between a workload and its pods. It is seldom watched, but is named after its owner.
_GO_BETWEENS = {"Deployment": "ReplicaSet", "CronJob": "Job"}


class Scene:
    def __init__(self, history: History, moment: float, events_until: float | None = None) -> None:
        ends = {"event": moment if events_until is None else events_until}
        self._latest: dict[str, dict[str, Json]] = {}
        for seen in history.of(ObjectSeen):
            if seen.at <= ends.get(seen.resource, moment):
                of_its_kind = self._latest.setdefault(seen.resource, {})
                of_its_kind.pop(uid := seen.object["metadata"]["uid"], None)
                if not seen.deleted:
                    of_its_kind[uid] = seen.object

    def all(self, resource: str) -> list[Json]:
        """The one that changed last comes last."""
        return list(self._latest.get(resource, {}).values())

    def selected(self, selection: Selection) -> list[Json]:
        return list(filter(selection.covers, self.all(selection.kind)))

    def pods_of(self, item: Json) -> list[Json]:
        if item["kind"] == "Pod":
            return [item]
        namespace = item["metadata"].get("namespace")
        return [
            pod
            for pod in self.all("pod")
            if pod["metadata"].get("namespace") == namespace
            and any(_stands_for(item, ref) for ref in pod["metadata"].get("ownerReferences", []))
        ]

    def events_of(self, item: Json, reasons: Collection[str] = ()) -> list[Json]:
        """A workload's include those of its go-betweens."""
        return [
            event
            for event in self.events_in(item["metadata"].get("namespace", ""))
            if _stands_for(item, event["involvedObject"])
            and (not reasons or event.get("reason") in reasons)
        ]

    def events_in(self, namespace: str) -> list[Json]:
        return [e for e in self.all("event") if e["involvedObject"].get("namespace") == namespace]


def _stands_for(item: Json, reference: Json) -> bool:
    metadata, kind, name = item["metadata"], reference.get("kind"), reference.get("name", "")
    if kind == _GO_BETWEENS.get(item["kind"], ""):
        return bool(re.fullmatch(rf"{re.escape(metadata['name'])}-\w+", name))
    # The kubelet knows a static pod by a UID of its own.
    uids = metadata["uid"], metadata.get("annotations", {}).get("kubernetes.io/config.mirror")
    return reference.get("uid", "") in uids
