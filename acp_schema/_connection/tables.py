"""What one side has looked up in one build. Connections share it, so that a new one starts at full speed."""

from functools import cached_property, partial
from typing import Any

from acp_schema._codec.build import Build
from acp_schema._codec.routes import Route, Routes
from acp_schema._codec.writing import write_payload
from acp_schema._connection.chunk_writer import update_writer
from acp_schema._connection.chunks import UPDATE, chunk_classes
from acp_schema._connection.outgoing import call_line
from acp_schema._errors import Code, DecodeError, EncodeError
from acp_schema._faults import quote
from acp_schema._hooks.source import Hook
from acp_schema._model.methods import Side

_LONGEST_METHOD_ECHO = 64


class Tables:
    """Callers try the dicts first. The methods fill them, with declared and registered methods only."""

    def __init__(self, build: Build, routes: Routes, side: Side | None) -> None:
        """A `side` of `None` is an onlooker, who handles and sends every method."""
        self.build = build
        self._routes = routes
        self._side = side
        self.requests_in: dict[str, Route] = {}
        self.notifications_in: dict[str, Route] = {}
        self.methods_by_class: dict[type, str] = {}
        self.writers_by_method: dict[str, Hook] = {}
        self.writers_by_class: dict[type, Hook] = {}
        self.read_id = build.reader(build.types.RequestId)
        self.write_id = build.writer(build.types.RequestId)

    @cached_property
    def read_error(self) -> Hook:
        return self.build.reader(self.build.types.Error)

    @cached_property
    def write_error(self) -> Hook:
        return self.build.writer(self.build.types.Error)

    @cached_property
    def chunk_classes(self) -> frozenset[type]:
        return frozenset(chunk_classes(self.build))

    def route_in(self, method: str, is_request: bool) -> Route:
        """The route of a call that we have received. Raises `DecodeError` if there is none."""
        route = self._routes.find(method, is_request)
        if route is None or (self._side and not route.is_handled_by(self._side)):
            kind = "request" if is_request else "notification"
            reason = f"the {self._side or 'protocol'} has no {kind} {quote(method)}"
            data = {"method": method} if len(method) <= _LONGEST_METHOD_ECHO else None
            raise DecodeError(reason, "$.method", Code.METHOD_NOT_FOUND, data)
        if route.name:
            (self.requests_in if is_request else self.notifications_in)[route.name] = route
        return route

    def request_method(self, cls: type) -> str:
        method = self._method_out(cls, True)
        if _is_settled(method):
            self.methods_by_class[cls] = method
        return method

    def writer_for_class(self, cls: type) -> Hook:
        method = self._method_out(cls, False)
        write = self.writers_by_method.get(method) or self.writer_for_method(method)
        if _is_settled(method):
            self.writers_by_class[cls] = write
        return write

    def writer_for_method(self, method: str) -> Hook:
        """A function from a notification's params to its line."""
        route = self._routes.require(method, False)
        if method == UPDATE:
            write: Hook = self.build.once(update_writer, route)
        else:
            write = partial(_write_notification, method, route.write_params)
        if route.name:
            self.writers_by_method[route.name] = write
        return write

    def _method_out(self, cls: type, is_request: bool) -> str:
        route = self._routes.for_params(cls, is_request)
        if self._side and not route.is_sent_by(self._side):
            raise EncodeError(f"the {self._side} does not send {route.name}", "$.method")
        return route.name


def _is_settled(method: str) -> bool:
    """An extension's class may yet be registered for another method too."""
    return not method.startswith("_")


def _write_notification(method: str, hook: Hook, params: Any) -> bytes:
    return call_line(None, method, write_payload(hook, params, "$.params"))
