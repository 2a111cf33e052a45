"""Asking for what no watch or sample tells: a field's schema, and the node's word on a status."""

from contextlib import suppress

from kubefault.judge.claims import denial, is_given_up_on
from kubefault.judge.history import (
    FieldRefused,
    FieldTyped,
    History,
    Json,
    NodeAsked,
    ProcessesSeen,
)
from kubefault.judge.openapi import NoSuchField, type_of_field
from kubefault.record.api import LEASES, Api, ApiError
from kubefault.record.sampler import Sampler


class Questioner:
    def __init__(self, api: Api, history: History) -> None:
        self._api, self._history = api, history
        self._vetted: set[tuple[str, str]] = set()
        # By node, its lease's version, and when that was last asked for.
        self._leases: dict[str, tuple[str, float]] = {}

    def vet(self, word: str, field: str) -> None:
        if (word, field) in self._vetted:
            return
        try:
            resource = self._api.resource(word)
            document = self._api.schema(resource)
            self._vetted.add((word, field))
            if found := type_of_field(document, resource.kind, field):
                now = self._history.now()
                self._history.add(FieldTyped(at=now, resource=word, field=field, type=found))
            return
        except ApiError as error:
            why = f"it was never seen, and the API's schema could not be read: {error}"
        except NoSuchField as error:
            why = str(error)
        now = self._history.now()
        self._history.add(FieldRefused(at=now, resource=word, field=field, why=why))

    def ask_processes(
        self, word: str, items: list[Json], pods: list[Json], sampler: Sampler[ProcessesSeen]
    ) -> None:
        samples = sampler.look_now()
        if any(seen.error for seen in samples):
            return
        processes = [process for seen in samples for process in seen.processes]
        denials = {item["metadata"]["uid"]: denial(item, pods, processes) for item in items}
        self._history.add(
            NodeAsked(
                at=self._history.now(),
                resource=word,
                confirmed={uid: samples[0].at for uid, why in denials.items() if not why},
                denied={uid: why for uid, why in denials.items() if why},
            )
        )

    def ask_leases(self, word: str, nodes: list[Json]) -> None:
        """A kubelet that has renewed its lease since the last look was alive after that look."""
        asked, confirmed = self._history.now(), {}
        with suppress(ApiError):
            leases = self._api.get(LEASES.path("kube-node-lease"))["items"]
            versions = {each["metadata"]["name"]: each["spec"]["renewTime"] for each in leases}
            for node in nodes:
                name, uid = node["metadata"]["name"], node["metadata"]["uid"]
                version = versions.get(name, "")
                earlier, looked = self._leases.get(name, (version, asked))
                self._leases[name] = version, asked
                if is_given_up_on(node):
                    confirmed[uid] = asked
                elif version != earlier:
                    confirmed[uid] = looked
        if confirmed:
            self._history.add(NodeAsked(at=self._history.now(), resource=word, confirmed=confirmed))
