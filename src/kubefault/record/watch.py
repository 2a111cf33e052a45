"""Following one kind of API object into the history, through outages of the API server."""

import threading
from typing import Literal

from kubefault.judge.history import History, Json, ObjectSeen, WatchState
from kubefault.record.api import Api, ApiError, Resource

_WATCH_SECONDS = 3600
_TOO_OLD = 410


class Watch:
    def __init__(self, api: Api, word: str, history: History) -> None:
        self._api, self._word, self._history = api, word, history
        self._known: dict[str, Json] = {}
        self._version: str | None = None
        self._state: str | None = None
        self._stopped = threading.Event()
        self._tried = threading.Event()
        threading.Thread(target=self._follow, daemon=True).start()

    def wait_for_first_try(self) -> None:
        self._tried.wait(timeout=120)

    def stop(self) -> None:
        self._stopped.set()

    def _follow(self) -> None:
        while not self._stopped.is_set():
            try:
                resource = self._api.resource(self._word)
                if self._version is None:
                    self._list(resource)
                elif self._state == "lost":
                    # A short watch that ends by itself has delivered all that was missed.
                    self._watch(resource, self._version, seconds=1)
                    self._report("replayed")
                else:
                    self._watch(resource, self._version, _WATCH_SECONDS)
            except Exception as error:  # whatever ends a watch, it must not look alive
                if isinstance(error, ApiError) and error.status == _TOO_OLD:
                    self._version = None
                if self._state != "lost":
                    self._report("lost", str(error))
                self._stopped.wait(1)

    def _list(self, resource: Resource) -> None:
        listing = self._api.get(resource.path())
        items = {
            item["metadata"]["uid"]: item | {"kind": resource.kind} for item in listing["items"]
        }
        for uid in self._known.keys() - items.keys():
            self._record(self._known[uid], deleted=True)
        for item in items.values():
            self._record(item, deleted=False)
        self._version = listing["metadata"]["resourceVersion"]
        self._report("listed")

    def _watch(self, resource: Resource, version: str, seconds: int) -> None:
        for change in self._api.watch(resource, version, seconds):
            self._record(change["object"], deleted=change["type"] == "DELETED")
            self._version = change["object"]["metadata"]["resourceVersion"]

    def _record(self, item: Json, *, deleted: bool) -> None:
        item["metadata"].pop("managedFields", None)
        self._known[item["metadata"]["uid"]] = item
        if deleted:
            del self._known[item["metadata"]["uid"]]
        if not self._stopped.is_set():
            now = self._history.now()
            self._history.add(ObjectSeen(at=now, resource=self._word, deleted=deleted, object=item))

    def _report(self, state: Literal["listed", "lost", "replayed"], detail: str = "") -> None:
        self._state = state
        if not self._stopped.is_set():
            now = self._history.now()
            self._history.add(WatchState(at=now, resource=self._word, state=state, detail=detail))
        self._tried.set()
