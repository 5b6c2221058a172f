"""The methods of one build, each with the hooks for its params and its result."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import attrs

from acp_schema._codec.build import Build
from acp_schema._codec.depth import check_depth
from acp_schema._errors import EncodeError, UsageError
from acp_schema._faults import Fault, class_name, describe, quote
from acp_schema._hooks.source import Hook
from acp_schema._model import shapes
from acp_schema._model.methods import Method, Side
from acp_schema._model.wire import is_ours


class Route:
    """One method as a request or as a notification. The route of unregistered extensions has no name."""

    def __init__(self, build: Build, name: str, side: str, params: Any, result: Any) -> None:
        self._build = build
        self.name = name
        self.side = side
        self.params = params
        self.result = result
        self.typed_params = _is_typed(params)
        self.typed_result = result is not None and _is_typed(result)

    def is_handled_by(self, side: Side) -> bool:
        """A proxy stands in for an agent, and a client that has proxies is their conductor."""
        return (
            self.side in (side, "protocol")
            or (side, self.side) == ("proxy", "agent")
            or (side, self.name) == ("client", "proxy/successor")
        )

    def is_sent_by(self, side: Side) -> bool:
        return side == "proxy" or self.side == "protocol" or (side == "agent") == (self.side == "client")

    @cached_property
    def read_params(self) -> Hook:
        return self._build.reader(self.params)

    @cached_property
    def write_params(self) -> Hook:
        return self._build.writer(self.params)

    @cached_property
    def read_result(self) -> Hook:
        return self._build.reader(self.result)

    @cached_property
    def write_result(self) -> Hook:
        return self._build.writer(self.result)


def _is_typed(annotation: Any) -> bool:
    return isinstance(shapes.bare(shapes.shape_of(annotation)), shapes.Object | shapes.Variants)


def _classes(annotation: Any) -> list[type]:
    return list(shapes.classes_in(shapes.shape_of(annotation))) if _is_typed(annotation) else []


class Routes:
    """Looks routes up. Only declared and registered methods are ever stored."""

    def __init__(self, build: Build) -> None:
        self._build = build
        self._methods: dict[tuple[str, bool], Method] = {
            (method.name, method.result is not None): method for method in build.types.METHODS
        }
        self._by_name: dict[tuple[str, bool], Route] = {}
        self._registered: dict[tuple[type, bool], list[Route]] = {}
        self.opaque = Route(build, "", "protocol", Any, Any)
        self.opaque.write_params = self.opaque.write_result = self._write_opaque

    def register(self, name: str, params: Any, result: Any) -> None:
        is_request = result is not None
        if not name.startswith("_"):
            raise UsageError(f"the name of an extension method starts with '_', and {name!r} does not")
        if (name, is_request) in self._by_name:
            raise UsageError(f"{name!r} is registered already")
        for annotation in (params, result) if is_request else (params,):
            self._build.reader(annotation)  # For its checks.
        route = self._by_name[name, is_request] = Route(self._build, name, "protocol", params, result)
        for cls in _classes(params):
            if not is_ours(cls):
                self._registered.setdefault((cls, is_request), []).append(route)

    def find(self, name: str, is_request: bool) -> Route | None:
        """The route of a method, or `None` if this build does not have it."""
        route = self._by_name.get((name, is_request))
        if route is not None:
            return route
        if name.startswith("_"):
            return self.opaque
        method = self._methods.get((name, is_request))
        if method is None or not self.has(method):
            return None
        params = getattr(self._build.types, method.params)
        result = getattr(self._build.types, method.result) if method.result else None
        route = self._by_name[name, is_request] = Route(self._build, method.name, method.side, params, result)
        return route

    def has(self, method: Method) -> bool:
        return any(map(self._build.has, _classes(getattr(self._build.types, method.params))))

    def require(self, name: object, is_request: bool) -> Route:
        """The route of a method that the caller wants to use. Raises `UsageError` if there is none."""
        if not isinstance(name, str):
            raise EncodeError(f"expected a string, found {describe(name)}", "$.method")
        if route := self.find(name, is_request):
            return route
        if method := self._methods.get((name, is_request)):
            self._require_class(_classes(getattr(self._build.types, method.params))[0])
        kind = "request" if is_request else "notification"
        reason = f"v{self._build.version} has no {kind} {quote(name)}, and extensions start with '_'"
        raise EncodeError(reason, "$.method")

    def for_params(self, cls: type, is_request: bool) -> Route:
        """The route whose params are of this class. Raises `UsageError` if there is none."""
        match self._registered.get((cls, is_request)):
            case [route]:
                return route
            case [_, _, *_]:
                raise EncodeError(f"several extensions take {cls.__name__}, so pass `method`", "$.params")
        if attrs.has(cls):
            self._require_class(cls)
            methods = [method for (_, kind), method in self._methods.items() if kind == is_request]
            # The name usually tells, which spares loading the types of every other method.
            for method in sorted(methods, key=lambda method: method.params != cls.__name__):
                if cls in _classes(getattr(self._build.types, method.params)):
                    return self.require(method.name, is_request)
        kind = "request" if is_request else "notification"
        raise EncodeError(
            f"no {kind} has {class_name(cls)} as its params; an extension needs `method`", "$.params"
        )

    def _write_opaque(self, value: Any) -> Any:
        """Plain JSON, or a typed value, which its own class says how to write."""
        if type(value) is not dict and attrs.has(type(value)):
            return self._build.write_value(value)
        check_depth(value)
        return value

    def _require_class(self, cls: type) -> None:
        try:
            self._build.require(cls)
        except Fault as fault:
            raise fault.for_writer("$.params") from None
