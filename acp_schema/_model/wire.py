"""The decorator and the base classes that every wire type is made from."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, TypeVar, dataclass_transform, overload

import attrs

from acp_schema._model.markers import UNSET, Extra, JsonObject, Lenient, Marker, Patch, WireName

T = TypeVar("T")
M = TypeVar("M", bound=Marker)

UNKNOWN_SLOT = "_unknown"


class _DocWithFields:
    """A class's `__doc__`. It reads the fields' docstrings from the source only when it is asked for."""

    def __init__(self, summary: str | None) -> None:
        self.summary = summary

    def __get__(self, instance: object, owner: type) -> str:
        from acp_schema._model.docstrings import help_text

        return help_text(owner, self.summary)


@overload
def wire(cls: type[T], /) -> type[T]: ...
@overload
def wire(*markers: Marker) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(kw_only_default=True, field_specifiers=(attrs.field,))
def wire(*arguments: Any) -> Any:
    """Declare a wire type: a slotted, keyword-only attrs class, with any markers that are given."""
    if arguments and isinstance(arguments[0], type):
        return _declare((), arguments[0])
    return partial(_declare, arguments)


def _declare(markers: tuple[Marker, ...], cls: Any) -> Any:
    summary = cls.__doc__
    has_common = issubclass(cls, _CommonMethods)
    has_eq = has_common and is_ours(cls)  # A user's field may have a key to compare by.
    cls = attrs.define(cls, kw_only=True, weakref_slot=False, repr=not has_common, eq=not has_eq)
    cls.__wire_markers__ = markers
    cls.__doc__ = _DocWithFields(summary)
    return cls


def is_ours(cls: type) -> bool:
    """Whether a class is one of the protocol's, and not a user's."""
    return cls.__module__.startswith("acp_schema.")


def own_markers(cls: type) -> tuple[Marker, ...]:
    markers: tuple[Marker, ...] = vars(cls).get("__wire_markers__", ())
    return markers


def markers_of(cls: type, kind: type[M]) -> list[M]:
    """The markers of one kind on a class and its bases, those of the bases first."""
    return [
        marker for base in reversed(cls.__mro__) for marker in own_markers(base) if isinstance(marker, kind)
    ]


class _CommonMethods:
    """Written once, since compiling them for each class would slow start-up. A repr leaves defaults out."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        cls: Any = type(self)
        return all(getattr(self, it.name) == getattr(other, it.name) for it in attrs.fields(cls) if it.eq)

    def __repr__(self) -> str:
        cls: Any = type(self)
        shown = []
        for field in sorted(attrs.fields(cls), key=lambda field: field.name in ("meta", "extra")):
            value, default = getattr(self, field.name), field.default
            if factory := getattr(default, "factory", None):
                default = factory(self) if default.takes_self else factory()
            if field.repr and value != default:
                shown.append(f"{field.name}={value!r}")
        return f"{cls.__name__}({', '.join(shown)})"


if TYPE_CHECKING:
    # mypy lets `attrs.evolve` take a value only if attrs' own decorator has made its class or a base.
    @attrs.define(kw_only=True)
    class _Base: ...
else:
    _Base = _CommonMethods


@wire
class WireObject(_Base):
    """A JSON object of the protocol."""

    if not TYPE_CHECKING:
        # What `keep_unknown` keeps. It is a constructor argument so that `attrs.evolve` carries it over.
        _unknown: JsonObject | None = attrs.field(default=None, alias=UNKNOWN_SLOT, eq=False, repr=False)


def unknown_keys(value: object) -> JsonObject:
    """The keys that a codec with `keep_unknown` kept on this value, in a new dict."""
    return dict(getattr(value, UNKNOWN_SLOT, None) or {})


@wire
class Extensible(WireObject):
    """An object that has room for custom data."""

    meta: Annotated[Lenient[JsonObject | None], WireName("_meta")] = None
    """Custom data, written as `_meta`. The protocol gives its keys no meaning."""


@wire
class Patchable(WireObject):
    """An update whose custom data is a patch too."""

    meta: Annotated[Lenient[Patch[JsonObject]], WireName("_meta")] = UNSET
    """Custom data, written as `_meta`. v1 replaces the stored object; v2 merges by key, and null deletes."""


@wire
class OpenObject(WireObject):
    """An object that keeps the keys that it does not know."""

    extra: Extra = attrs.field(factory=dict)
    """Every other key of the object, untouched."""


@wire
class OtherType(OpenObject):
    """The catch-all of a union that is tagged by `type`."""

    type: str
    """A tag that this build does not know. A vendor's starts with an underscore."""
