"""Reads the lines of both directions, as neither side of a connection does."""

from functools import lru_cache
from typing import NamedTuple

from acp_schema import v1, v2
from acp_schema._codec.codec import Codec
from acp_schema._connection.connection import Connection
from acp_schema._connection.tables import Tables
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


class Observer(Connection):
    """A connection that handles every method, and is told the version and the request for each line."""

    def __init__(self, features: frozenset[str]) -> None:
        self._codecs = {version: codec_for(version, features) for version in (1, 2)}
        self._heard: list[Recovery] = []
        super().__init__(list(self._codecs.values()), side="client", on_recovery=self._heard.append)

    def read(self, line: bytes, version: int, answers: tuple[Id, str] | None = None) -> Reading:
        codec = self._codecs[version]
        self._versions.switch(codec)
        if answers is not None:
            id, method = answers
            self._pending[id] = (method, codec._routes.opaque)  # The route is looked up again on arrival.
        messages = self.receive(line)
        recoveries = self._heard.copy()
        self._heard.clear()
        self._pending.clear()
        return Reading(messages[0] if messages else None, recoveries, self.codec.version)

    def _tables_of(self, codec: Codec) -> Tables:
        tables: Tables = codec._build.once(Tables, codec._routes, None)
        return tables
