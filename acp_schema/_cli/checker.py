"""Judges the lines of one recorded stream.

Lines are read with every flag on, so that something valid but unstable gets a note which names its flag.
A line is a fault only if the chosen build refuses it too.
"""

from collections.abc import Generator, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

import attrs

from acp_schema._cli.directions import OTHER_SIDE
from acp_schema._cli.ledger import Asked, Ledger
from acp_schema._cli.observer import Observer, Reading, codec_for
from acp_schema._codec.codec import routes_of
from acp_schema._errors import FeatureError
from acp_schema._faults import quote
from acp_schema._model.features import FLAGS, PROTOCOL_V2, UMBRELLA
from acp_schema._model.messages import ErrorResponse, Id, Invalid, Message, Notification, Request, Response
from acp_schema._model.methods import HANDSHAKES

_EVERY_FLAG = frozenset(FLAGS)


class Finding(NamedTuple):
    line: int
    kind: Literal["fault", "note"]
    path: str
    cause: str


class Checker:
    def __init__(self, features: frozenset[str], version: int) -> None:
        self.messages = 0
        self._features = features
        self._version = self._settled_version = version
        self._observer = lru_cache(maxsize=len(FLAGS) + 2)(Observer)
        self._full = self._observer(_EVERY_FLAG)
        self._ledger = Ledger()
        self._first_handshake: int | None = None

    def check(self, number: int, line: bytes, sender: str | None) -> Iterator[Finding]:
        """`sender` is the side that the log names, if it names one."""
        reading = self._full.read(line, self._version)
        message, answers = reading.message, None
        if message is None:
            return
        self.messages += 1
        if isinstance(message, Response | ErrorResponse) or (
            type(message) is Invalid and message.is_response
        ):
            reading, answers = yield from self._pair(number, line, message.id, reading, sender)
        elif type(message) is Request or (type(message) is Invalid and message.id is not None):
            yield from self._open(number, message.id, message.method or "", sender)
        if isinstance(message, Request | Notification) and sender:
            proper = _proper_sender(message.method, type(message) is Request, reading.version)
            if proper not in (None, sender):
                cause = f"the {sender} sent {quote(message.method)}, which only the {proper} may send"
                yield Finding(number, "fault", "$.method", cause)
        if isinstance(reading.message, Invalid):
            yield self._refusal(number, line, reading.message, answers)
        elif reading.message is not None:
            for recovery in reading.recoveries:
                yield Finding(number, "note", recovery.path, f"{recovery.action}: {recovery.reason}")
            yield from self._gates(number, reading.message, reading.version)
        if reading.version > self._version and PROTOCOL_V2 not in self._features:
            yield Finding(number, "note", "$", f"protocol version 2 needs the feature {PROTOCOL_V2}")
        self._version = reading.version

    def finish(self) -> Iterator[Finding]:
        return map(_unanswered, self._ledger.unanswered())

    def _open(self, number: int, id: Id, method: str, sender: str | None) -> Iterator[Finding]:
        sender = sender or _proper_sender(method, True, self._version)
        yield from map(_unanswered, self._ledger.add(id, Asked(number, sender, method)))
        if method in HANDSHAKES:
            if self._first_handshake is not None:
                cause = f"{method} is repeated; the first is on line {self._first_handshake}"
                yield Finding(number, "note", "$.method", cause)
            self._first_handshake = self._first_handshake or number

    def _pair(
        self, number: int, line: bytes, id: Id, alone: Reading, sender: str | None
    ) -> Generator[Finding, None, tuple[Reading, tuple[Id, str] | None]]:
        """Read an answer again, as that of the request which it fits best."""
        readings = {
            request: self._full.read(line, self._version, (id, request.method))
            for request in self._ledger.waiting_for(id)
            if sender is None or request.sender != sender
        }
        if readings:
            request = max(readings, key=lambda request: _fit(request, readings[request]))
            self._ledger.settle(id, request)
            method, reading = request.method, readings[request]
        else:
            if not isinstance(alone.message, Invalid):
                yield Finding(number, "note", "$.id", "this answers no request in the stream")
            match alone.message:
                case Response(result={"protocolVersion": _}):  # The agent's half of a handshake.
                    method = "initialize"
                    reading = self._full.read(line, self._version, (id, method))
                case _:
                    return alone, None
        if method in HANDSHAKES:
            if isinstance(reading.message, ErrorResponse):
                reading = reading._replace(version=self._settled_version)
            self._settled_version = reading.version
        return reading, (id, method)

    def _refusal(self, number: int, line: bytes, invalid: Invalid, answers: tuple[Id, str] | None) -> Finding:
        def refuses(features: frozenset[str]) -> bool:
            return isinstance(self._observer(features).read(line, self._version, answers).message, Invalid)

        error = invalid.error
        if refuses(self._features):
            return Finding(number, "fault", error.path, error.reason)
        flag = next((flag for flag in FLAGS if refuses(self._features | {flag})), UMBRELLA)
        return Finding(number, "note", error.path, f"with the feature {flag}, a fault: {error.reason}")

    def _gates(self, number: int, message: Message, version: int) -> Iterator[Finding]:
        """Writing the payload in the chosen build finds what that lacks, one flag at a time."""
        if isinstance(message, Invalid | ErrorResponse) or (message.method or "_")[0] == "_":
            return
        key, payload = (
            ("result", message.result) if isinstance(message, Response) else ("params", message.params)
        )
        features = self._features
        while True:
            try:
                codec_for(version, features).unstructure(payload)
                return
            except FeatureError as error:
                yield Finding(number, "note", f"$.{key}{error.path[1:]}", error.reason)
                features |= {error.flags[0]}


def _proper_sender(method: str, is_request: bool, version: int) -> str | None:
    route = routes_of(codec_for(version, _EVERY_FLAG)).find(method, is_request)
    return OTHER_SIDE.get(route.side) if route else None


def _unanswered(request: Asked) -> Finding:
    whose = f"the {request.sender}'s" if request.sender else "the"
    return Finding(request.line, "note", "$.id", f"{whose} request {quote(request.method)} is not answered")


def _fit(request: Asked, reading: Reading) -> tuple[bool, bool, int]:
    """A result that decodes, for a standard request, into a type that has a use for more of its keys."""
    message = reading.message
    if not isinstance(message, Response):
        return False, False, 0
    # A method that the version in force lacks has no result type.
    if request.sender is None or not attrs.has(type(message.result)):
        return True, False, 0
    return True, True, len(codec_for(reading.version, _EVERY_FLAG).unstructure(message.result))
