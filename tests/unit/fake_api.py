"""An API server in memory, with as much of `Api` as the recorders use."""

import threading
import time
from copy import deepcopy

from kubefault.record.api import ApiError, Resource


class FakeApi:
    """If it is `frozen`, requests time out and watches stay open. If it is `down`, both fail."""

    def __init__(self):
        self.state = "up"
        self.renewals = {}
        self.forgotten = 0  # the versions before this one cannot be watched from
        self._changes = []
        self._changed = threading.Condition()

    def put(self, item, change="MODIFIED"):
        with self._changed:
            item = deepcopy(item)
            item["metadata"]["resourceVersion"] = str(len(self._changes) + 1)
            self._changes.append({"type": change, "object": item})
            self._changed.notify_all()

    def resource(self, word):
        return Resource("v1", word.title(), f"{word}s", namespaced=True)

    def get(self, path):
        if self.state != "up":
            raise ApiError("the API server is not answering")
        if path.endswith("/leases"):
            renewals = self.renewals.items()
            leases = [{"metadata": {"name": n}, "spec": {"renewTime": t}} for n, t in renewals]
            return {"items": leases}
        changes = deepcopy(self._changes)
        latest = {c["object"]["metadata"]["uid"]: c for c in changes if _is_at(path, c)}
        items = [change["object"] for change in latest.values() if change["type"] != "DELETED"]
        return {"metadata": {"resourceVersion": str(len(changes))}, "items": items}

    def versions(self, resource, seconds):
        return self.get(resource.path())

    def watch(self, resource, since_version, seconds, line):
        """A second of a watch lasts a hundredth."""
        sent, deadline = int(since_version), time.monotonic() + seconds / 100
        while True:
            if self.state == "down" or line._is_cut:
                raise ApiError("the API server is not answering")
            if sent < self.forgotten:
                raise ApiError("too old resource version", 410)
            if self.state == "up":
                news = deepcopy(self._changes[sent:])
                sent += len(news)
                yield from (change for change in news if _is_at(resource.path(), change))
                if time.monotonic() > deadline:
                    return
            with self._changed:
                self._changed.wait(0.01)


def _is_at(path, change):
    return path.endswith(f"/{change['object']['kind'].lower()}s")
