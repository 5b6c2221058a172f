"""Unstructures what has no declared type, by the class of each value in it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from acp_schema._faults import Fault, mismatch
from acp_schema._hooks.checks import as_key
from acp_schema._hooks.source import Hook

_SCALARS = (str, int, float, bool, type(None))


def hook_for(writers: Mapping[Any, Hook], cls: type) -> Hook:
    if issubclass(cls, (list, tuple, dict)):
        return partial(_write_container, writers)
    return _write_scalar if issubclass(cls, _SCALARS) else _refuse


def write(writers: Mapping[Any, Hook], value: Any, notes: list[Any]) -> Any:
    plain = writers[type(value)](value, [])
    notes.append(plain)
    return plain


def _write_container(writers: Mapping[Any, Hook], value: Any, notes: list[Any]) -> Any:
    is_object = isinstance(value, dict)
    plain: Any = {as_key(key): item for key, item in value.items()} if is_object else list(value)
    for step, item in plain.items() if is_object else enumerate(plain):
        if type(item) not in _SCALARS:
            try:
                plain[step] = writers[type(item)](item, [])
            except Fault as fault:
                fault.under(step)
                raise
    notes.append(plain)
    return plain


def _write_scalar(value: Any, notes: list[Any]) -> Any:
    notes.append(value)
    return value


def _refuse(value: Any, notes: list[Any]) -> Any:
    raise mismatch("a wire type or plain JSON", value)


def fail(reason: str, flags: tuple[str, ...], value: Any, notes: list[Any]) -> Any:
    fault = Fault(reason)
    fault.flags = flags
    raise fault
