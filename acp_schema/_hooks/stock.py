"""Our generated hooks as cattrs and users call them: with no notes, and with public errors."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeAlias

from acp_schema._faults import version_of
from acp_schema._hooks.payloads import UNCHECKED, read_payload, unstructure_payload
from acp_schema._hooks.recovery import Listener
from acp_schema._hooks.source import Hook
from acp_schema._model import shapes

Finders: TypeAlias = dict[int, Callable[[Any], Hook]]
"""For each protocol version that a converter knows, the way to its hooks. The last serves shared types."""

SCALARS = (str, int, float, bool)

LISTENER: ContextVar[Listener | None] = ContextVar("acp_schema.listener", default=None)
"""Carries recoveries across a user's hook that calls one of ours."""


class Declared(NamedTuple):
    """Asks for the hook that writes a value as this type, and not as its own class."""

    annotation: Any


class StockHook:
    """It finds the generated hook at each call, so that it sees what has been registered since."""

    def __init__(self, finders: Finders, annotation: Any) -> None:
        self.finders = finders
        self._annotation = annotation
        versions = set(map(version_of, shapes.classes_of(annotation)))
        self._find = finders[next((each for each in finders if each in versions), next(reversed(finders)))]


class StockStructureHook(StockHook):
    @property
    def __wrapped__(self) -> Hook:
        return self._find(self._annotation)

    def __call__(self, data: Any, cls: Any = None) -> Any:
        # cattrs passes a subclass to the hook that is registered for its base.
        own = self._annotation
        if not (isinstance(cls, type) and own in cls.__mro__[1:]):
            cls = own
        value = read_payload(
            self._find(own if own in SCALARS else cls), data, UNCHECKED, None, LISTENER.get()
        )
        return cls(value) if own in SCALARS and cls is not own else value


class StockUnstructureHook(StockHook):
    @property
    def __wrapped__(self) -> Hook:
        return self._find(
            self._annotation if isinstance(self._annotation, type) else Declared(self._annotation)
        )

    def __call__(self, value: Any) -> Any:
        is_instance = self._annotation in type(value).__mro__
        return unstructure_payload(
            self._find(type(value) if is_instance else Declared(self._annotation)), value
        )
