"""What an absent field, a null and `_meta` do to a record."""

from typing import Any

from acp_schema._faults import version_of
from acp_schema._model.markers import UNSET
from acp_schema._model.wire import Patchable

_DEFAULTS = {"kind": "other", "status": "pending", "content": [], "locations": []}


def patch(record: Any, update: Any, *names: str, null_keeps: bool = False, **defaults: object) -> None:
    """Copy the named fields that are present, and `_meta`. A null restores the default."""
    for name in names:
        value: Any = getattr(update, name, UNSET)
        if value is UNSET or (value is None and null_keeps):
            continue
        default: Any = defaults.get(name, _DEFAULTS.get(name))
        if value is None:
            value = default
        # A list of our own, since chunks append to it.
        setattr(record, name, list(value) if isinstance(default, list) else value)
    _patch_meta(record, update)


def is_v1(update: object) -> bool:
    return any(version_of(base) == 1 for base in type(update).__mro__)


def _patch_meta(record: Any, update: Any) -> None:
    if update.meta is UNSET:
        return
    if update.meta is None:
        if isinstance(update, Patchable):  # Elsewhere None also stands for an absent key.
            record.meta = {}
    elif is_v1(update):
        record.meta = dict(update.meta)
    else:
        for key, value in update.meta.items():
            if value is None:
                record.meta.pop(key, None)
            else:
                record.meta[key] = value
