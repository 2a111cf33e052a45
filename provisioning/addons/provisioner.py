#!/usr/bin/python3
"""Makes a volume for each claim of the lab's class, on the node that the scheduler has chosen.

It reaches the API through `kubectl proxy`, on the socket that it is given.
"""

import http.client
import json
import logging
import re
import socket
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

DRIVER = "storage.lab"

_VOLUMES = "/api/v1/persistentvolumes"
_LEAST_BYTES = 2**24


def volume_for(claim: Json) -> Json | None:
    metadata, spec = claim["metadata"], claim["spec"]
    notes = metadata.get("annotations", {})
    node = notes.get("volume.kubernetes.io/selected-node")
    is_ours = notes.get("volume.kubernetes.io/storage-provisioner") == DRIVER
    if not (is_ours and node) or spec.get("volumeName") or "deletionTimestamp" in metadata:
        return None
    name, size = f"pvc-{metadata['uid']}", spec["resources"]["requests"]["storage"]
    place = {"key": "kubernetes.io/hostname", "operator": "In", "values": [node]}
    attributes = {"bytes": str(max(bytes_in(size), _LEAST_BYTES))}
    return {
        "metadata": {"name": name, "annotations": {"pv.kubernetes.io/provisioned-by": DRIVER}},
        "spec": {
            **{key: spec[key] for key in ("accessModes", "storageClassName", "volumeMode")},
            "capacity": {"storage": size},
            "claimRef": {key: metadata[key] for key in ("namespace", "name", "uid")},
            "persistentVolumeReclaimPolicy": "Delete",
            "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [place]}]}},
            "csi": {
                "driver": DRIVER,
                "volumeHandle": name,
                "fsType": "ext4",
                "volumeAttributes": attributes,
            },
        },
    }


def bytes_in(size: str) -> int:
    number, unit, binary = re.split(r"([mkKMGTP]?)(i?)$", size)[:3]
    power = -1 if unit == "m" else " KMGTP".index(unit.upper())
    return int(float(number) * (1024 if binary else 1000) ** power)


def provide(claim: Json) -> None:
    if volume := volume_for(claim):
        _ask("POST", _VOLUMES, volume).close()


def reclaim(volume: Json) -> None:
    is_ours = volume["spec"].get("csi", {}).get("driver") == DRIVER
    is_kept = volume["spec"]["persistentVolumeReclaimPolicy"] != "Delete"
    if is_ours and not is_kept and volume["status"]["phase"] == "Released":
        _ask("DELETE", f"{_VOLUMES}/{volume['metadata']['name']}").close()


def follow(path: str, react: Callable[[Json], None]) -> None:
    """Each watch begins with all that there is, so whatever failed is tried again."""
    while True:
        try:
            for change in map(json.loads, _ask("GET", f"{path}?watch=1&timeoutSeconds=300")):
                if change["type"] in ("ADDED", "MODIFIED"):
                    react(change["object"])
        except (OSError, ValueError, http.client.HTTPException) as error:
            logging.warning("%s: %s", path, error)
        time.sleep(2)


def _ask(method: str, path: str, body: Json | None = None) -> http.client.HTTPResponse:
    link = http.client.HTTPConnection("localhost")
    link.sock = socket.socket(socket.AF_UNIX)
    link.sock.settimeout(330)
    link.sock.connect(sys.argv[1])
    link.request(method, path, body and json.dumps(body), {"Content-Type": "application/json"})
    answer = link.getresponse()
    if answer.status >= 400 and answer.status not in (404, 409):  # gone, or there, already
        raise OSError(answer.read().decode())
    return answer


if __name__ == "__main__":
    threading.Thread(target=follow, args=(_VOLUMES, reclaim), daemon=True).start()
    follow("/api/v1/persistentvolumeclaims", provide)
