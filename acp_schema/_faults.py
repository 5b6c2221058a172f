"""What went wrong and where, worded so that it is safe to print and short enough to send back."""

from collections.abc import Iterable
from typing import Self

from acp_schema._errors import Code, DecodeError, EncodeError, FeatureError, UsageError

_LONGEST_QUOTE = 60
_LONGEST_PATH = 300


class Fault(Exception):
    """A failed check, on its way out of the hooks in either direction.

    Each level that it passes adds its step, so that success pays nothing for paths.
    """

    code: int = Code.INVALID_PARAMS
    flags: tuple[str, ...] = ()

    def __init__(self, reason: str, *steps: str | int) -> None:
        self.reason = reason
        self.steps = steps

    def under(self, step: str | int) -> Self:
        self.steps = (step, *self.steps)
        return self

    def for_reader(self, root: str = "$") -> DecodeError:
        return DecodeError(self.reason, render_path(root, self.steps), self.code)

    def for_writer(self, root: str = "$") -> UsageError:
        path = render_path(root, self.steps)
        return FeatureError(self.reason, path, self.flags) if self.flags else EncodeError(self.reason, path)


class RelativePath(str):
    """Steps that have been rendered already."""


def mismatch(expected: str, found: object, *steps: str | int) -> Fault:
    return Fault(f"expected {expected}, found {describe(found)}", *steps)


def missing(expected: str, *steps: str) -> Fault:
    return Fault(f"expected {expected}, found nothing: the key is missing", *steps)


def gated(what: str, flags: tuple[str, ...]) -> Fault:
    fault = Fault(f"{what} needs the feature {' or '.join(flags)}")
    fault.flags = flags
    return fault


def quote(text: str | bytes, limit: int = _LONGEST_QUOTE) -> str:
    """Peers' text as one short line of printable ASCII."""
    quoted = ascii(text[:limit]).removeprefix("b")
    return quoted if len(quoted) <= limit else f"{quoted[:limit]}..."


def describe(value: object) -> str:
    match value:
        case None:
            return "null"
        case bool():
            return f"the boolean {str(value).lower()}"
        case int() if value.bit_length() > 128:
            return "a very large integer"
        case int() | float():
            return f"the number {value}"
        case str():
            return f"the string {quote(value)}"
        case list():
            return "an array"
        case dict():
            return "an object"
    return f"a value of type {class_name(type(value))}"


def version_of(cls: type) -> int | None:
    """The protocol version that a class belongs to, unless it is shared or a user's."""
    match cls.__module__.split("."):
        case ["acp_schema", "v1" | "v2" as version, _]:
            return int(version[1:])
    return None


def class_name(cls: type) -> str:
    """The name of a class, with its version where v1 and v2 could be confused."""
    version = version_of(cls)
    return f"v{version}.{cls.__name__}" if version else cls.__name__


def render_path(root: str, steps: Iterable[str | int]) -> str:
    path = root
    for step in steps:
        if not isinstance(step, str):
            path += f"[{step}]"
        elif type(step) is RelativePath:
            path += step
        elif len(step) <= _LONGEST_QUOTE and step.isascii() and step.isidentifier():
            path += f".{step}"
        else:
            path += f"[{quote(step)}]"
        if len(path) > _LONGEST_PATH:
            return f"{path}..."
    return path
