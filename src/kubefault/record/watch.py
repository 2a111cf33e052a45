"""Following one kind of API object into the history, through outages of the API server."""

import threading
from typing import Any, Literal

from kubefault.judge.history import Entry, History, Json, ObjectSeen, WatchCurrent, WatchState
from kubefault.record.api import Api, ApiError, Line, Resource

_WATCH_SECONDS = 3600
_CATCH_UP_SECONDS = 30
_TOO_OLD = 410


class Watch:
    def __init__(self, api: Api, word: str, history: History) -> None:
        self._api, self._word, self._history = api, word, history
        # A history that goes on from a snapshot has to learn what was deleted meanwhile.
        past = [seen for seen in history.of(ObjectSeen) if seen.resource == word]
        latest = {seen.object["metadata"]["uid"]: seen for seen in past}
        self._known = {uid: seen.object for uid, seen in latest.items() if not seen.deleted}
        self._version: str | None = None
        self._state: str | None = None
        self._resource: Resource | None = None
        self._line = Line()
        self._heard = self._current = 0.0
        self._changed = threading.Condition()
        self._stopped = threading.Event()
        threading.Thread(target=self._follow, daemon=True).start()

    @property
    def objects(self) -> list[Json]:
        with self._changed:
            return list(self._known.values())

    def wait_for_first_try(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._state, timeout=120)

    def catch_up(self, moment: float) -> None:
        """Puts on record that the watch has delivered everything up to then, or that it is lost."""
        if self._current < moment and (why := self.flush(_CATCH_UP_SECONDS)):
            self.hang_up(why)

    def flush(self, seconds: float) -> str:
        """Waits until the watch has all that the server has. Returns why it does not."""
        if self._resource is None:
            return f"the {self._word} objects have never been listed"
        asked = self._history.now()
        try:
            listing = self._api.versions(self._resource, seconds)
        except ApiError as error:
            return str(error)
        with self._changed:
            if not self._changed.wait_for(lambda: self._has_all_of(listing), seconds):
                return f"the watch is more than {seconds:g} s behind the API server"
            self._current = asked
            self._add(WatchCurrent(at=self._history.now(), resource=self._word, as_of=asked))
        return ""

    def hang_up(self, why: str, sound_until: float = 0) -> None:
        """For a connection that is open, and may have been dead since it was last heard from."""
        with self._changed:
            if self._state != "lost":
                self._report("lost", why, at=max(self._heard, sound_until))
                self._line.cut()

    def stop(self) -> None:
        self._stopped.set()
        self._line.cut()

    def _has_all_of(self, listing: Json) -> bool:
        if self._state == "lost" or self._version is None:
            return False
        listed = {item["metadata"]["uid"]: _version(item) for item in listing["items"] or []}
        has_deletions = all(
            uid in listed or _version(item) > _version(listing) for uid, item in self._known.items()
        )
        return has_deletions and int(self._version) >= max(listed.values(), default=0)

    def _follow(self) -> None:
        while not self._stopped.is_set():
            self._line = Line()
            try:
                resource = self._resource = self._resource or self._api.resource(self._word)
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
        with self._changed:
            for uid in self._known.keys() - items.keys():
                self._record(self._known[uid], deleted=True)
            for item in items.values():
                self._record(item, deleted=False)
            self._version = listing["metadata"]["resourceVersion"]
            self._report("listed")

    def _watch(self, resource: Resource, version: str, seconds: int) -> None:
        for change in self._api.watch(resource, version, seconds, self._line):
            with self._changed:
                self._version = change["object"]["metadata"]["resourceVersion"]
                self._record(change["object"], deleted=change["type"] == "DELETED")

    def _record(self, item: Json, *, deleted: bool) -> None:
        item["metadata"].pop("managedFields", None)
        uid = item["metadata"]["uid"]
        self._known[uid] = item = sharing(item, self._known.get(uid))
        if deleted:
            del self._known[uid]
        now = self._history.now()
        self._add(ObjectSeen(at=now, resource=self._word, deleted=deleted, object=item))

    def _report(
        self,
        state: Literal["listed", "lost", "replayed"],
        detail: str = "",
        at: float | None = None,
    ) -> None:
        with self._changed:
            self._state = state
            at = self._history.now() if at is None else at
            self._add(WatchState(at=at, resource=self._word, state=state, detail=detail))

    def _add(self, entry: Entry) -> None:
        self._heard = entry.at
        if not self._stopped.is_set():
            self._history.add(entry)
        self._changed.notify_all()


def sharing(new: Any, old: Any) -> Any:
    """`new`, made of `old`'s parts where they are equal. An update changes little of an object."""
    if new == old:
        return old
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: sharing(value, old.get(key)) for key, value in new.items()}
    return new


def _version(item: Json) -> int:
    return int(item["metadata"]["resourceVersion"])
