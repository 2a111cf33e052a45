#!/usr/bin/python3
"""The lab's device plugin. Each device is healthy for as long as its file exists.

The numbers are those of the kubelet's deviceplugin API, v1beta1.
"""

import logging
import time
from collections.abc import Iterator
from pathlib import Path

import grpc
from wire import Fields, Message, call, serve

RESOURCE = "devices.lab/device"

_DEVICES = ("0", "1", "2", "3")
_HEALTH = Path("/var/lib/lab-devices")
# The kubelet has this folder whatever its root is, and empties it each time that it starts.
_SOCKETS = Path("/var/lib/kubelet/device-plugins")


class Plugin:
    def get_device_plugin_options(self, _: Message) -> None:
        """It has none."""

    def list_and_watch(self, _: Message, stream: grpc.ServicerContext) -> Iterator[Fields]:
        told = None
        while stream.is_active():
            health = {d: "Healthy" if (_HEALTH / d).exists() else "Unhealthy" for d in _DEVICES}
            if health != told:
                logging.info("devices: %s", told := health)
                yield {1: [{1: device, 2: state} for device, state in health.items()]}
            time.sleep(1)

    def allocate(self, request: Message) -> Fields:
        return {1: [_granted(container.texts(1)) for container in request.children(1)]}


def _granted(devices: list[str]) -> Fields:
    logging.info("allocating %s", ", ".join(devices))
    return {
        1: {1: "LAB_DEVICES", 2: ",".join(devices)},
        3: [{1: f"/dev/lab{device}", 2: "/dev/zero", 3: "rw"} for device in devices],
    }


def serve_one_kubelet() -> None:
    socket = _SOCKETS / "lab-devices.sock"
    server = serve({"v1beta1.DevicePlugin": Plugin()}, socket)
    try:
        registration = {1: "v1beta1", 2: socket.name, 3: RESOURCE}
        call(_SOCKETS / "kubelet.sock", "/v1beta1.Registration/Register", registration)
        logging.info("registered")
        while socket.exists():
            time.sleep(1)
    except grpc.RpcError as error:
        logging.warning("not registered: %s", error.details())
        time.sleep(1)
    finally:
        server.stop(None).wait()


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    while True:
        serve_one_kubelet()
