"""gRPC with messages as numbered fields, so that a node needs no protobuf compiler."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from inspect import isgeneratorfunction
from pathlib import Path
from typing import Any

import grpc

Fields = Mapping[int, Any]

_VARINT, _SIZED = 0, 2


class Message:
    """Of APIs that have only numbers, text and other messages."""

    def __init__(self, data: bytes) -> None:
        self._fields: dict[int, list[Any]] = defaultdict(list)
        rest = iter(data)
        while key := _read_varint(rest):
            value = _read_varint(rest)
            is_sized = key & 7 == _SIZED
            self._fields[key >> 3] += [
                bytes(next(rest) for _ in range(value)) if is_sized else value
            ]

    def has(self, field: int) -> bool:
        return bool(self._fields[field])

    def texts(self, field: int) -> list[str]:
        return [value.decode() for value in self._fields[field]]

    def text(self, field: int) -> str:
        return "".join(self.texts(field))

    def children(self, field: int) -> list["Message"]:
        return list(map(Message, self._fields[field]))

    def child(self, field: int) -> "Message":
        return Message(b"".join(self._fields[field]))

    def mapping(self, field: int) -> dict[str, str]:
        return {entry.text(1): entry.text(2) for entry in self.children(field)}


def encode(fields: Fields) -> bytes:
    """A list is a repeated field, and a mapping another message."""
    parts = []
    for field, values in fields.items():
        for value in values if isinstance(values, list) else [values]:
            if isinstance(value, int):
                parts += [_varint(field << 3 | _VARINT), _varint(value)]
            else:
                data = value.encode() if isinstance(value, str) else encode(value)
                parts += [_varint(field << 3 | _SIZED), _varint(len(data)), data]
    return b"".join(parts)


def serve(services: Mapping[str, object], *sockets: Path) -> grpc.Server:
    """The method `node_get_info` of a service answers the call NodeGetInfo."""
    server = grpc.server(ThreadPoolExecutor(16))
    for name, service in services.items():
        methods = [method for method in dir(service) if not method.startswith("_")]
        calls = {m.title().replace("_", ""): _handler(getattr(service, m)) for m in methods}
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(name, calls)])
    for socket in sockets:
        socket.parent.mkdir(parents=True, exist_ok=True)
        socket.unlink(missing_ok=True)
        server.add_insecure_port(f"unix://{socket}")
    server.start()
    return server


def call(socket: Path, method: str, request: Fields) -> Message:
    with grpc.insecure_channel(f"unix://{socket}") as channel:
        return channel.unary_unary(method, encode, Message)(request, timeout=20)


def _handler(method: Callable[..., Any]) -> grpc.RpcMethodHandler:
    if isgeneratorfunction(method):
        return grpc.unary_stream_rpc_method_handler(method, Message, encode)

    def answer(request: Message, context: grpc.ServicerContext) -> Fields:
        try:
            return method(request) or {}
        except OSError as error:
            logging.error("%s: %s", method.__name__, error)
            return context.abort(grpc.StatusCode.INTERNAL, str(error))

    return grpc.unary_unary_rpc_method_handler(answer, Message, encode)


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _read_varint(rest: Iterator[int]) -> int:
    byte = next(rest, 0)
    return byte if byte < 128 else byte & 127 | _read_varint(rest) << 7
