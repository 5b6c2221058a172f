"""Which protocol version a connection is using, and how `initialize` changes it."""

from collections.abc import Callable, Sequence
from typing import Any

from acp_schema._codec.codec import Codec
from acp_schema._codec.reading import read_payload
from acp_schema._codec.routes import Route
from acp_schema._common.rpc import ProtocolVersion
from acp_schema._errors import Code, DecodeError, UsageError
from acp_schema._hooks.source import Hook
from acp_schema._model.messages import Id
from acp_schema._model.wire import wire

HANDSHAKES = ("initialize", "proxy/initialize")


class Versions:
    def __init__(self, codecs: Sequence[Codec], on_switch: Callable[[Codec], None]) -> None:
        self._codecs = {codec.version: codec for codec in codecs}
        if not codecs or len(self._codecs) != len(codecs):
            raise UsageError("a connection takes one codec for each version that it speaks")
        self._on_switch = on_switch
        self.current = self._codecs[min(self._codecs)]
        self._open_handshake: tuple[bool, Id] | None = None
        self._before_handshake = self.current

    def owner(self, value: object) -> Codec:
        """The codec to write a value with. Only a handshake can be of another version than the current."""
        cls = type(value)
        if cls.__name__.startswith("Initialize"):
            for codec in self._codecs.values():
                if cls.__module__.startswith(codec.types.__name__):
                    return codec
        return self.current

    def for_offer(self, params: Any) -> Codec:
        """The highest version that is not above the offer, or else the nearest."""
        offer = self._named_in(params, "params")
        return self._codecs[max((own for own in self._codecs if own <= offer), default=min(self._codecs))]

    def handshake_reader(self, codec: Codec, route: Route, key: str) -> Hook:
        def read_offer(params: Any, notes: list[Any]) -> Any:
            if params["protocolVersion"] > codec.version:
                _adapt_newer_offer(params, codec)
            return route.read_params(params, notes)

        return read_offer if key == "params" else route.read_result

    def for_answer(self, result: Any) -> Codec:
        return self._codecs.get(self._named_in(result, "result"), self.current)

    def explain(self, error: DecodeError, payload: Any, key: str) -> DecodeError:
        """A handshake that fails because it has the shape of a version that we lack is a mismatch."""
        if error.code != Code.INVALID_PARAMS or error.path in (f"$.{key}", f"$.{key}.protocolVersion"):
            return error
        version, supported = self._named_in(payload, key), sorted(self._codecs)
        if version in supported or (key == "params" and version > supported[0]):
            return error
        reason = f"expected version {' or '.join(map(str, supported))}, found {version}"
        data = {"requested": version, "supported": supported}
        return DecodeError(reason, f"$.{key}.protocolVersion", Code.UNSUPPORTED_PROTOCOL_VERSION, data)

    def begin(self, codec: Codec, id: Id, *, ours: bool) -> None:
        """Switch at once, since what follows a handshake request in the stream is in its version."""
        self._open_handshake, self._before_handshake = (ours, id), self.current
        self.switch(codec)

    def end(self, codec: Codec | None, id: Id, *, ours: bool) -> None:
        """Take note of an answer. A failure has no `codec`, and leaves the earlier handshake in force."""
        if self._open_handshake == (ours, id):
            self._open_handshake = None
            codec = codec or self._before_handshake
        self.switch(codec or self.current)

    def switch(self, codec: Codec) -> None:
        if codec is not self.current:
            self.current = codec
            self._on_switch(codec)

    def _named_in(self, payload: Any, key: str) -> int:
        offer: _Versioned = read_payload(self.current._reader(_Versioned), payload, None, key, None)
        return offer.protocol_version


@wire
class _Versioned:
    """What the handshakes of all versions have in common."""

    protocol_version: ProtocolVersion


def _adapt_newer_offer(params: dict[str, Any], codec: Codec) -> None:
    if codec.version == 1:
        if "info" in params:
            params.setdefault("clientInfo", params["info"])
        match params:
            case {"capabilities": dict(capabilities)} if "clientCapabilities" not in params:
                params["clientCapabilities"] = adapted = dict(capabilities)
                match capabilities:
                    case {"auth": {"terminal": dict()} as auth}:
                        adapted["auth"] = {**auth, "terminal": True}
        return
    try:
        codec.structure(params.get("info"), codec.types.Implementation)
    except DecodeError:
        params["info"] = {"name": "unknown", "version": "unknown"}
