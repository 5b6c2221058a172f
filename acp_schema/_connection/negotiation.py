"""Which protocol version a connection is using, and how `initialize` changes it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from acp_schema._codec.codec import Codec, routes_of
from acp_schema._codec.routes import Route
from acp_schema._common.rpc import ProtocolVersion
from acp_schema._errors import Code, DecodeError, UsageError
from acp_schema._faults import version_of
from acp_schema._hooks.source import Hook
from acp_schema._model.messages import Id


def codec_list(codec: Codec | Sequence[Codec]) -> list[Codec]:
    """One codec or several, lowest version first."""
    given = list(codec) if isinstance(codec, Iterable) else [codec]
    if not all(isinstance(each, Codec) for each in given):
        raise UsageError(f"expected a Codec or a list of them, found {codec!r}")
    codecs = sorted(given, key=lambda each: each.version)
    if not codecs or len({each.version for each in codecs}) != len(codecs):
        raise UsageError("a connection takes one codec for each version that it speaks")
    return codecs


class Versions:
    def __init__(self, codec: Codec | Sequence[Codec]) -> None:
        self.codecs = {each.version: each for each in codec_list(codec)}
        self._lowest = min(self.codecs)
        self._latest_handshake: tuple[bool, Id] | None = None
        self.settle(self.codecs[self._lowest])

    def settle(self, codec: Codec) -> None:
        """Use this codec, and come back to it if a later handshake fails."""
        self._settled = codec
        self._switch(codec)

    def _switch(self, codec: Codec) -> None:
        self.current = codec
        self.routes = routes_of(codec)

    def owner(self, value: object) -> Codec:
        """The codec of the version that a value belongs to. A handshake may be of any that we have."""
        return self.codecs.get(version_of(type(value)) or 0, self.current)

    def for_offer(self, params: Any) -> Codec:
        """The highest version that is not above the offer. v1 answers a lower one too, and v2 refuses it."""
        offer = self._named_in(params)
        if offer is None:
            return self.current
        if offer < self._lowest and self._lowest > 1:
            raise self._mismatch(offer, "params")
        return self.codecs[max((own for own in self.codecs if own <= offer), default=self._lowest)]

    def for_answer(self, result: Any) -> Codec:
        return self.codecs.get(self._named_in(result) or 0, self.current)

    def explain(self, error: DecodeError, result: Any) -> DecodeError:
        """An answer that fails because it has the shape of a version that we lack is a mismatch."""
        version = self._named_in(result)
        if version is None or version in self.codecs or error.code != Code.INVALID_PARAMS:
            return error
        return self._mismatch(version, "result")

    def begin(self, codec: Codec, id: Id, *, ours: bool) -> None:
        """Switch at once, since what follows a handshake request in the stream is in its version."""
        self._latest_handshake = (ours, id)
        self._switch(codec)

    def succeed(self, codec: Codec, id: Id, *, ours: bool) -> None:
        self.abandon(id, ours=ours)
        self.settle(codec)

    def confirm(self, id: Id) -> None:
        """We have sent a result as plain JSON. If it answers the latest handshake, its version stands."""
        if self._latest_handshake == (False, id):
            self.succeed(self.current, id, ours=False)

    def abandon(self, id: Id, *, ours: bool) -> None:
        """A request has ended. If it was the latest handshake, the last to succeed is in force again."""
        if self._latest_handshake == (ours, id):
            self._latest_handshake = None
            self._switch(self._settled)

    def _mismatch(self, version: int, key: str) -> DecodeError:
        reason = f"expected version {' or '.join(map(str, self.codecs))}, found {version}"
        data = {"requested": version, "supported": list(self.codecs)}
        return DecodeError(reason, f"$.{key}.protocolVersion", Code.UNSUPPORTED_PROTOCOL_VERSION, data)

    def _named_in(self, payload: Any) -> int | None:
        """An unreadable version is left for the handshake's own hook, which refuses it or is a user's."""
        if type(payload) is dict and "protocolVersion" in payload:
            with suppress(DecodeError):
                version = self.current.structure(payload["protocolVersion"], ProtocolVersion)
                return version if isinstance(version, int) else None
        return None


def offer_reader(codec: Codec, route: Route) -> Hook:
    """The hook of a handshake's params, which makes what it can of an offer from a later version."""

    def read_offer(params: Any, notes: list[Any]) -> Any:
        offer = params.get("protocolVersion") if type(params) is dict else None
        if isinstance(offer, int | float) and offer > codec.version:
            _adapt_newer_offer(params, codec)
        return route.params.read(params, notes)

    return read_offer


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
