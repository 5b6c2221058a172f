"""The methods of one build, each with the hooks for its params and its result."""

from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any, get_args

import attrs

from acp_schema._errors import EncodeError, UsageError
from acp_schema._faults import Fault, class_name, describe, quote
from acp_schema._hooks.cache import Readers, Writers
from acp_schema._hooks.source import Hook
from acp_schema._hooks.stock import Declared
from acp_schema._json.writing import write_carefully
from acp_schema._model import shapes
from acp_schema._model.asks import Asks
from acp_schema._model.methods import HANDSHAKES, Method, Side
from acp_schema._model.wire import is_ours


class Payload:
    """The type of params, a result or an error. `read` and `write` find their hooks when first called."""

    __slots__ = ("_readers", "_writers", "annotation", "is_object", "read", "write")

    def __init__(self, readers: Readers, writers: Writers, annotation: Any) -> None:
        self._readers = readers
        self._writers = writers
        self.annotation = annotation
        is_nullable = any(
            isinstance(it, shapes.Nullable) for it in shapes.parts_of(shapes.shape_of(annotation))
        )
        self.is_object = is_dataclass(annotation) or (bool(shapes.classes_of(annotation)) and not is_nullable)
        """Whether it can be nothing but an object, so that null stands for an empty one."""
        self.unbind()

    def unbind(self) -> None:
        self.read: Hook = self._first_read
        self.write: Hook = self._write_opaque if self.annotation is Any else self._first_write

    def _first_read(self, plain: Any, notes: list[Any]) -> Any:
        self.read = self._readers[self.annotation]
        return self.read(plain, notes)

    def _first_write(self, value: Any, notes: list[Any]) -> Any:
        self.write = self._writers[Declared(self.annotation)]
        return self.write(value, notes)

    def _write_opaque(self, value: Any, notes: list[Any]) -> Any:
        """Plain JSON, or a typed value, which its own class says how to write."""
        if type(value) is not dict and attrs.has(type(value)):
            return self._writers[type(value)](value, notes)
        notes.append(value)
        return value


class Route:
    """One method as a request or as a notification. The route of unregistered extensions has no name."""

    def __init__(self, name: str, side: str, params: Payload, result: Payload, *, is_standard: bool) -> None:
        self.name = name
        self.written_name = write_carefully(name)
        self.side = side
        self.params = params
        self.result = result
        self.is_handshake = is_standard and name in HANDSHAKES
        self.handled_by = frozenset([None, *filter(self._is_handled_by, get_args(Side))])
        """The sides that take the call. `None` is an onlooker, who takes every call."""
        self.sent_by = frozenset(filter(self._is_sent_by, get_args(Side)))

    def _is_handled_by(self, side: Side) -> bool:
        """A proxy stands in for an agent, and a client that has proxies is their conductor."""
        return (
            self.side in (side, "protocol")
            or (side, self.side) == ("proxy", "agent")
            or (side, self.name) == ("client", "proxy/successor")
        )

    def _is_sent_by(self, side: Side) -> bool:
        return side == "proxy" or self.side == "protocol" or (side == "agent") == (self.side == "client")


class Routes:
    """Looks routes up. Callers may try the dicts first, which hold only declared and registered methods."""

    def __init__(self, readers: Readers, writers: Writers) -> None:
        self.build = readers.build
        self.readers = readers
        self.writers = writers
        self._methods: dict[tuple[str, bool], Method] = {
            (method.name, method.result is not None): method for method in self.build.types.METHODS
        }
        self.requests: dict[str, Route] = {}
        self.notifications: dict[str, Route] = {}
        self.requests_by_class: dict[type, Route] = {}
        self._notifications_by_class: dict[type, Route] = {}
        self._registered: dict[tuple[type, bool], list[Route]] = {}
        self._payloads: list[Payload] = []
        self.revision = object()
        """Stands for the hooks as they are now. What is derived from them holds only as long as it does."""
        self.opaque = self._route("", "protocol", Any, Any, is_standard=False)
        # An answer must echo the id as it came, whatever a user's hook does to strings or integers.
        self.id = Payload(
            readers.without_overrides(), writers.without_overrides(), self.build.types.RequestId
        )
        self.error = self._payload(self.build.types.Error)

    def forget_hooks(self) -> None:
        self.readers.clear()
        self.writers.clear()
        for payload in self._payloads:
            payload.unbind()
        self.revision = object()

    def register(self, name: str, params: Any, result: Any) -> None:
        is_request = result is not None
        if not (isinstance(name, str) and name):
            raise UsageError(f"expected the name of a method, found {describe(name)}")
        if any(method.name == name and self.build.has_method(method) for method in self._methods.values()):
            raise UsageError(f"{name!r} is a method of protocol version {self.build.version} already")
        if name in self._by_name(is_request):
            raise UsageError(f"{name!r} is registered already")
        for annotation in (params, result) if is_request else (params,):
            self.readers[annotation]  # For its checks.
        route = self._route(name, "protocol", params, result if is_request else Any, is_standard=False)
        self._by_name(is_request)[name] = route
        is_foreign_class = isinstance(params, type) and is_dataclass(params)
        for cls in [params] if is_foreign_class else shapes.classes_of(params):
            if not is_ours(cls):
                self._registered.setdefault((cls, is_request), []).append(route)
                self._by_class(is_request).pop(cls, None)

    def find(self, name: str, is_request: bool) -> Route | None:
        """The route of a method, or `None` if this build does not have it."""
        route = self._by_name(is_request).get(name)
        if route is not None:
            return route
        if name.startswith("_"):
            return self.opaque
        method = self._methods.get((name, is_request))
        if method is None or not self.build.has_method(method):
            return None
        params = self.build.declared(method.params)
        result = self.build.declared(method.result) if method.result else Any
        route = self._route(method.name, method.side, params, result, is_standard=True)
        return self._by_name(is_request).setdefault(method.name, route)

    def require(self, name: object, is_request: bool) -> Route:
        """The route of a method that the caller wants to use. Raises `UsageError` if there is none."""
        if not isinstance(name, str):
            raise EncodeError(f"expected a string, found {describe(name)}", "$.method")
        if route := self.find(name, is_request):
            return route
        if method := self._methods.get((name, is_request)):
            self._require_class(self.build.params_classes(method)[0])
        reason = f"v{self.build.version} has no {kind_of_call(is_request)} {quote(name)}"
        raise EncodeError(f"{reason}; extensions start with '_', or are registered", "$.method")

    def for_params(self, cls: type, is_request: bool) -> Route:
        """The route whose params are of this class. Raises `UsageError` if there is none."""
        by_class = self._by_class(is_request)
        return by_class.get(cls) or by_class.setdefault(cls, self._search(cls, is_request))

    def taking(self, cls: type) -> list[Route]:
        """Every route whose params are of this class."""
        if not is_ours(cls):
            return [route for kind in (True, False) for route in self._registered.get((cls, kind), ())]
        with suppress(UsageError):
            return [self.for_params(cls, issubclass(cls, Asks))]
        return []

    def _search(self, cls: type, is_request: bool) -> Route:
        match self._registered.get((cls, is_request)):
            case [route]:
                return route
            case [_, _, *_]:
                raise EncodeError(f"several extensions take {cls.__name__}, so pass `method`", "$.params")
        if is_ours(cls):
            self._require_class(cls)
            methods = [method for (_, kind), method in self._methods.items() if kind == is_request]
            # Trying first the types that are loaded already spares loading those of every other method.
            for method in sorted(methods, key=lambda method: method.params not in vars(self.build.types)):
                if cls in self.build.params_classes(method):
                    return self.require(method.name, is_request)
        reason = f"no {kind_of_call(is_request)} has {class_name(cls)} as its params"
        raise EncodeError(f"{reason}; an extension needs `method`", "$.params")

    def _by_name(self, is_request: bool) -> dict[str, Route]:
        return self.requests if is_request else self.notifications

    def _by_class(self, is_request: bool) -> dict[type, Route]:
        return self.requests_by_class if is_request else self._notifications_by_class

    def _payload(self, annotation: Any) -> Payload:
        payload = Payload(self.readers, self.writers, annotation)
        self._payloads.append(payload)
        return payload

    def _route(self, name: str, side: str, params: Any, result: Any, *, is_standard: bool) -> Route:
        return Route(name, side, self._payload(params), self._payload(result), is_standard=is_standard)

    def _require_class(self, cls: type) -> None:
        try:
            self.build.require(cls)
        except Fault as fault:
            raise fault.for_writer("$.params") from None


def kind_of_call(is_request: bool) -> str:
    return "request" if is_request else "notification"
