"""The public face of a build."""

from __future__ import annotations

from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeVar, overload

import cattrs

from acp_schema._codec.routes import Routes
from acp_schema._errors import UsageError
from acp_schema._faults import Fault, gated
from acp_schema._hooks import factories
from acp_schema._hooks.payloads import UNCHECKED, read_payload, unstructure_payload, write_payload
from acp_schema._hooks.recovery import Listener
from acp_schema._hooks.stock import Declared
from acp_schema._json.reading import Text, parse
from acp_schema._json.writing import trimmed
from acp_schema._model.build import Build
from acp_schema._model.features import PROTOCOL_V2, resolve_features

if TYPE_CHECKING:
    from typing_extensions import TypeForm

T = TypeVar("T")


class Codec:
    """One protocol version, compiled for one set of features.

    `types` is `acp_schema.v1` or `acp_schema.v2`. `features` names the flags to turn on; `None`
    reads the comma-separated `ACP_SCHEMA_FEATURES`. With `keep_unknown`, keys that the build does
    not know are kept and written back, as a proxy needs.

    Make a codec once and share it, between threads too. Its hooks are generated on first use.
    """

    def __init__(
        self, types: ModuleType, *, features: Iterable[str] | None = None, keep_unknown: bool = False
    ) -> None:
        if not (isinstance(types, ModuleType) and hasattr(types, "PROTOCOL_VERSION")):
            raise UsageError(f"expected acp_schema.v1 or acp_schema.v2, found {types!r}")
        self._build = Build(types, resolve_features(features), keep_unknown)
        if self.version == 2 and PROTOCOL_V2 not in self.features:
            raise gated("protocol version 2", (PROTOCOL_V2,)).for_writer("")
        self._converter, self._readers, self._writers = factories.new_engine(self._build)
        self._routes = Routes(self._readers, self._writers)
        self._converter.on_change = self._routes.forget_hooks

    def __repr__(self) -> str:
        return f"Codec(v{self.version}, features={sorted(self.features)}, keep_unknown={self.keep_unknown})"

    @property
    def types(self) -> ModuleType:
        """The module of this version's wire types."""
        return self._build.types

    @property
    def version(self) -> int:
        """The protocol version."""
        return self._build.version

    @property
    def features(self) -> frozenset[str]:
        """The flags that are on, with `unstable` spelt out."""
        return self._build.features

    @property
    def keep_unknown(self) -> bool:
        """Whether unknown keys are kept and written back."""
        return self._build.keep_unknown

    @overload
    def decode(self, data: Text, type: TypeForm[T], on_recovery: Listener | None = None) -> T: ...
    @overload
    def decode(self, data: Text, type: Any, on_recovery: Listener | None = None) -> Any: ...
    def decode(self, data: Text, type: Any, on_recovery: Listener | None = None) -> Any:
        """Read JSON bytes or text as `type`, or raise `DecodeError`.

        `on_recovery` is called with a `Recovery` for each malformed value that was tolerated.
        """
        hook = self._readers[type]
        try:
            plain, text = parse(data)
        except Fault as fault:
            raise fault.for_reader() from None
        return read_payload(hook, plain, text, None, on_recovery)

    @overload
    def structure(self, plain: object, type: TypeForm[T], on_recovery: Listener | None = None) -> T: ...
    @overload
    def structure(self, plain: object, type: Any, on_recovery: Listener | None = None) -> Any: ...
    def structure(self, plain: object, type: Any, on_recovery: Listener | None = None) -> Any:
        """Like `decode`, from dicts and lists. Free-form JSON, such as `meta`, is not copied."""
        return read_payload(self._readers[type], plain, UNCHECKED, None, on_recovery)

    def encode(self, value: object, as_type: Any = None) -> bytes:
        """Write a value as JSON bytes, or raise `EncodeError` or `FeatureError`.

        A variant is written with its tags, unless `as_type` names the class itself.
        """
        hook = self._writers[type(value) if as_type is None else Declared(as_type)]
        return trimmed(write_payload(hook, value, "$"))

    def unstructure(self, value: object, as_type: Any = None) -> Any:
        """Like `encode`, to dicts and lists. Free-form JSON is not copied, and may hold other types."""
        hook = self._writers[type(value) if as_type is None else Declared(as_type)]
        return unstructure_payload(hook, value)

    def register(self, method: str, params: Any, result: Any = None) -> None:
        """Add a method that the build does not define: a request, or without `result` a notification.

        The types are your own attrs classes, or anything else that a field of one could be. `Any` is
        plain JSON.
        """
        self._routes.register(method, params, result)

    def json_schema(self) -> dict[str, Any]:
        """This build's JSON Schema (2020-12), with every type under `$defs`."""
        from acp_schema._schema.document import schema_document

        return schema_document(self._build, self.unstructure)

    @property
    def converter(self) -> cattrs.Converter:
        """The converter behind all of this codec's work. A hook registered here applies everywhere."""
        return self._converter

    def configure(self, converter: cattrs.BaseConverter) -> None:
        """Teach your own converter the wire types, so that they can be nested in your classes.

        One converter takes a codec of each version. The last serves the types that the versions share.
        """
        if converter is not self._converter:
            factories.configure(converter, self._readers, self._writers)


def routes_of(codec: Codec) -> Routes:
    """The way in for the layers above, which is no part of a codec's public face."""
    return codec._routes
