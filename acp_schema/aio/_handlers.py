"""Which function serves which call."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Coroutine
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, overload

from acp_schema._codec.codec import Codec, routes_of
from acp_schema._codec.routes import Route
from acp_schema._errors import FeatureError, UsageError
from acp_schema._faults import class_name, gated, version_of
from acp_schema._model import shapes
from acp_schema._model.asks import Call
from acp_schema._model.features import PROTOCOL_V2
from acp_schema._model.methods import PROMPT, Side
from acp_schema._model.wire import is_ours
from acp_schema.aio._inbox import Handler
from acp_schema.aio._link import logger
from acp_schema.aio._peer import Peer
from acp_schema.aio._turns import TurnHandler

if TYPE_CHECKING:
    from typing_extensions import TypeForm

P = TypeVar("P")
R = TypeVar("R")
T = TypeVar("T", bound=TurnHandler)

Decorator: TypeAlias = Callable[
    [Callable[[P, Peer], Awaitable[R]]], Callable[[P, Peer], Coroutine[Any, Any, R]]
]


class Handlers:
    """The functions that serve one side's calls. One set can serve any number of connections."""

    def __init__(self) -> None:
        self._by_key: dict[type | str, Handler] = {}
        self._turn_handler: TurnHandler | None = None

    @overload
    def on(self, kind: type[Call[P, R]]) -> Decorator[P, R]: ...
    @overload
    def on(self, kind: str) -> Decorator[Any, Any]: ...
    @overload
    def on(self, kind: TypeForm[P]) -> Decorator[P, object]: ...
    def on(self, kind: Any) -> Any:
        """A decorator for `async def handler(params, peer)`. A request's handler returns its result.

        `kind` is the class of the params, a union of such classes, or the name of a method.
        """
        keys: list[type | str] = [kind] if isinstance(kind, str | type) else [*shapes.classes_of(kind)]
        if not keys:
            raise UsageError(f"expected the class of some params or the name of a method, found {kind!r}")

        def add(handler: Handler) -> Handler:
            for key in keys:
                if key in self._by_key:
                    raise UsageError(f"{_shown(key)} has a handler already")
                self._by_key[key] = handler
            return handler

        return add

    def on_turn(self, handler: T) -> T:
        """A decorator for `async def handler(turn)`, which serves `session/prompt` in every version.

        It returns a stop reason, or `None` for `end_turn`.
        """
        if self._turn_handler is not None:
            raise UsageError("turns have a handler already")
        self._turn_handler = handler
        return handler


class HandlerTable(dict[tuple[str, type], Handler | None]):
    """The handlers as one connection sees them, by method and class of params. Only hits are stored."""

    def __init__(self, handlers: Handlers, codecs: list[Codec], side: Side) -> None:
        """Raises `UsageError` for a handler that could never be called."""
        self._by_key = handlers._by_key
        self._codecs = codecs
        self._side = side
        self._warned_of: set[str] = set()
        for key, handler in self._by_key.items():
            # A handler for a union of both versions' classes is of use with either codec alone.
            if not any(self._can_call(other) for other in self._by_key if self._by_key[other] is handler):
                raise self._why_not(key)
        self.turn_handler = handlers._turn_handler
        if self.turn_handler and side == "client":
            raise UsageError("the handler for turns can never be called: the client does not receive prompts")
        if self.turn_handler and any(it.name == PROMPT for key in self._by_key for it in self._routes(key)):
            raise UsageError(f"the handler for {PROMPT} can never be called: `on_turn` serves it")

    def __missing__(self, key: tuple[str, type]) -> Handler | None:
        method, cls = key
        handler = self._by_key.get(method)
        for base in cls.__mro__:  # A user's hook may have made a subclass.
            if (
                handler is None
                and base in self._by_key
                and any(it.name == method for it in self._routes(base))
            ):
                handler = self._by_key[base]
        if handler is not None:
            self[key] = handler
        elif version_of(cls) and method not in self._warned_of:
            self._warned_of.add(method)
            if any(route.name == method for key in self._by_key for route in self._routes(key)):
                logger.warning("%s has a handler, but none for %s", method, class_name(cls))
        return handler

    def _routes(self, key: type | str) -> list[Route]:
        tables = map(routes_of, self._codecs)
        if isinstance(key, str):
            return [route for routes in tables for kind in (True, False) if (route := routes.find(key, kind))]
        return [route for routes in tables for route in routes.taking(key)]

    def _can_call(self, key: type | str) -> bool:
        return any(self._side in route.handled_by for route in self._routes(key))

    def _why_not(self, key: type | str) -> UsageError:
        problem = f"the handler for {_shown(key)} can never be called"
        if routes := self._routes(key):
            return UsageError(f"{problem}: the {self._side} does not receive {routes[0].name}")
        version = version_of(key) if isinstance(key, type) else None
        if version and all(codec.version != version for codec in self._codecs):
            problem += f": there is no codec for v{version}"
            if version == 1:
                return UsageError(problem)
            return FeatureError(f"{problem}, with the feature {PROTOCOL_V2}", flags=(PROTOCOL_V2,))
        if flags := self._missing_flags(key):
            return FeatureError(gated(f"{problem}: it", flags).reason, flags=flags)
        if isinstance(key, type) and is_ours(key):
            return UsageError(f"{problem}: no method of these codecs has such params")
        return UsageError(f"{problem}: pass it to `codec.register` first")

    def _missing_flags(self, key: type | str) -> tuple[str, ...]:
        for build in (routes_of(codec).build for codec in self._codecs):
            methods = [method for method in build.types.METHODS if method.name == key]
            for cls in [key] if isinstance(key, type) else [build.params_classes(it)[0] for it in methods]:
                if build.is_of_this_version(cls) and (gate := shapes.unmet_gate(cls, build.features)):
                    return gate.flags
        return ()


def _shown(key: type | str) -> str:
    return repr(key) if isinstance(key, str) else class_name(key)
