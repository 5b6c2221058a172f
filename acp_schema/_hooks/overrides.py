"""Calls a hook that is not ours from a generated one: a user's, or one of cattrs' for a type that we lack."""

from collections.abc import Callable
from typing import Any, get_args, get_origin

from cattrs import AttributeValidationNote, ClassValidationError, IterableValidationError

from acp_schema._errors import AcpError, DecodeError, FeatureError
from acp_schema._faults import Fault, RelativePath, mismatch, quote
from acp_schema._hooks.payloads import Inexact
from acp_schema._hooks.recovery import Recovery, losses_in
from acp_schema._hooks.source import Hook
from acp_schema._hooks.stock import LISTENER
from acp_schema._json.reading import may_be_inexact
from acp_schema._model.tagging import Tags


def reader_calling(hook: Callable[[Any, Any], Any], annotation: Any) -> Hook:
    def read(data: Any, notes: list[Any]) -> Any:
        if type(notes) is list and may_be_inexact([data]):
            raise Inexact
        heard: list[Recovery] = []
        token = LISTENER.set(heard.append)
        try:
            value = hook(data, annotation)
        except Exception as error:
            raise fault_of(error, "its hook") from None
        finally:
            LISTENER.reset(token)
        if heard:
            losses_in(notes).adopt(data, heard)
        return value

    return read


def writer_calling(hook: Callable[[Any], Any], own_tags: Tags, tags: Tags) -> Hook:
    """A class's hook cannot know where its value stands, so `tags` are put in place of its `own_tags`."""
    unwanted = [tag for tag in own_tags if tag not in tags]

    def write(value: Any, notes: list[Any]) -> Any:
        try:
            plain = hook(value)
        except Exception as error:
            raise fault_of(error, "its hook") from error
        if own_tags and isinstance(plain, dict):
            plain = dict([*tags, *(member for member in plain.items() if member not in unwanted)])
        # In an array, a scalar may now follow strings and objects, so it is noted as such a mixture.
        notes.append(plain if isinstance(plain, (str, dict, list)) else ["", plain])
        return plain

    return write


def only_for(annotation: Any, hook: Hook) -> Hook:
    """cattrs trusts a declared type: it would write `None` as the path "None", and cut a tuple to length."""
    cls, items = get_origin(annotation) or annotation, get_args(annotation)
    length = len(items) if cls is tuple and items and items[-1] is not ... else None
    try:
        isinstance(None, cls)
    except TypeError:  # A `TypedDict`, a protocol or a special form.
        return hook

    def write(value: Any, notes: list[Any]) -> Any:
        if not isinstance(value, cls):
            raise mismatch(f"a value of type {cls.__name__}", value)
        if length is not None and len(value) != length:
            raise Fault(f"expected {length} items, found {len(value)}")
        return hook(value, notes)

    return write


def fault_of(error: BaseException, culprit: str) -> Fault:
    """Other people's code may raise anything, and `receive` must not."""
    if isinstance(error, ClassValidationError | IterableValidationError):
        placed, unplaced = error.group_exceptions()
        if not placed:
            return fault_of(unplaced[0], culprit)
        inner, note = placed[0]
        step = note.name if isinstance(note, AttributeValidationNote) else note.index
        return (Fault("the key is missing") if inner.args == (step,) else fault_of(inner, culprit)).under(
            step
        )
    if not isinstance(error, AcpError):
        reason = error.args[0] if error.args else type(error).__name__
        return Fault(f"refused by {culprit}: {quote(str(reason), 200)}")
    fault = Fault(error.reason, RelativePath(error.path.removeprefix("$")))
    if isinstance(error, DecodeError):
        fault.code = error.code
    elif isinstance(error, FeatureError):
        fault.flags = error.flags
    return fault
