"""Reads the lines of both directions, as neither side of a connection does."""

from functools import lru_cache
from typing import NamedTuple

from acp_schema import v1, v2
from acp_schema._codec.codec import Codec
from acp_schema._connection.incoming import LineDecoder, Pending
from acp_schema._connection.lines import DEFAULT_LINE_LIMIT, Lines, content_of
from acp_schema._connection.negotiation import Versions
from acp_schema._hooks.recovery import Recovery
from acp_schema._model.features import PROTOCOL_V2
from acp_schema._model.messages import Id, Message


@lru_cache(maxsize=64)
def codec_for(version: int, features: frozenset[str]) -> Codec:
    return Codec(v1, features=features) if version == 1 else Codec(v2, features=features | {PROTOCOL_V2})


class Reading(NamedTuple):
    message: Message | None
    """`None` for a blank line."""
    recoveries: list[Recovery]
    version: int
    """The version that the line was read in, which a handshake may have changed."""


class Observer:
    """Takes every method, and is told the version and the request for each line."""

    def __init__(self, features: frozenset[str]) -> None:
        self._versions = Versions([codec_for(version, features) for version in (1, 2)])
        self._lines = Lines(DEFAULT_LINE_LIMIT)
        self._pending: Pending = {}
        self._heard: list[Recovery] = []
        self._decoder = LineDecoder(self._versions, self._pending, None, self._heard.append)

    def read(self, line: bytes, version: int, answers: tuple[Id, str] | None = None) -> Reading:
        self._versions.settle(self._versions.codecs[version])
        if answers is not None:
            id, method = answers
            self._pending[id] = (method, self._versions.routes.opaque)  # It is looked up again on arrival.
        message = self._decoder.read_whole(line, self._lines) if content_of(line).strip() else None
        recoveries = self._heard.copy()
        self._heard.clear()
        self._pending.clear()
        return Reading(message, recoveries, self._versions.current.version)
