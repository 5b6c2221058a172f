"""Each contender's fastest ordinary way from a line to a typed message, and back.

An instance serves for one pass over a workload.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import acp
import models
import msgspec
from acp.utils import serialize_params, validate_model
from report import MSGSPEC, OURS, PYDANTIC, PYTHON
from workloads import Workload

from acp_schema import Codec, Connection, Invalid, v1

CODEC = Codec(v1, features=[])


class Contender:
    name: str
    receive: Callable[[bytes], Any]
    send: Callable[[Any], bytes]

    def message(self, line: bytes) -> Any:
        """What `send` takes."""
        return self.receive(line)


class Ours(Contender):
    name = OURS

    def __init__(self, workload: Workload) -> None:
        reader, writer = ("agent", "client") if workload.method == "session/prompt" else ("client", "agent")
        self.receive = Connection(CODEC, side=reader).receive
        self.send = Connection(CODEC, side=writer).send

    def message(self, line: bytes) -> Any:
        [message] = self.receive(line)
        if isinstance(message, Invalid):
            raise message.error
        return message


class Sdk(Contender):
    """What the official SDK's connection does for each update, without its queues and tasks."""

    name = PYTHON

    def __init__(self, workload: Workload) -> None:
        model, dumps = acp.schema.SessionNotification, json.JSONEncoder(separators=(",", ":")).encode

        def receive(line: bytes) -> Any:
            message = json.loads(line)
            message["params"] = validate_model(message["params"], model)
            return message

        self.receive = receive
        self.send = lambda it: (dumps(it | {"params": serialize_params(it["params"])}) + "\n").encode()


def model_of(library: Any, workload: Workload) -> Any:
    params = models.declare(library)[workload.method]
    return models.envelope(library, params, tuple(json.loads(workload.lines[0])))


class Pydantic(Contender):
    """Its core validator and serializer, without the methods that wrap them."""

    name = PYDANTIC

    def __init__(self, workload: Workload) -> None:
        model = model_of(models.Pydantic, workload)
        to_json = model.__pydantic_serializer__.to_json
        self.receive = model.__pydantic_validator__.validate_json
        self.send = lambda message: to_json(message, by_alias=True, exclude_none=True)


class Msgspec(Contender):
    name = MSGSPEC

    def __init__(self, workload: Workload) -> None:
        self.receive = msgspec.json.Decoder(model_of(models.Msgspec, workload)).decode
        self.send = msgspec.json.Encoder().encode


def agreeing(workload: Workload, kinds: tuple[type[Contender], ...]) -> list[bytes]:
    """The lines that every contender reads, and writes back with the same meaning."""

    @cache
    def meaning(line: bytes) -> Any:
        return Ours(workload).message(line.rstrip() + b"\n")

    def agree(line: bytes) -> bool:
        with suppress(Exception):  # Each library refuses with an exception of its own.
            return all(meaning(it.send(it.message(line))) == meaning(line) for it in contenders)
        return False

    contenders = [kind(workload) for kind in kinds]
    return list(filter(agree, workload.lines))
