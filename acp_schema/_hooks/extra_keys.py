"""The keys of an object that no field declares: a catch-all's `extra`, and what `keep_unknown` keeps."""

from collections.abc import Collection, Mapping
from typing import Any

from acp_schema._faults import Fault
from acp_schema._hooks.checks import as_key, as_object
from acp_schema._model.rules import Rule


def read_extra_keys(data: Mapping[str, Any], declared: frozenset[str], notes: list[Any]) -> dict[str, Any]:
    if declared.issuperset(data):
        return {}
    extra = {key: item for key, item in data.items() if key not in declared}
    notes.append(extra)
    return extra


def write_extra_keys(
    data: dict[str, Any], extra: Any, declared: frozenset[str], rule: Rule | None, notes: list[Any]
) -> dict[str, Any]:
    """Add `extra` to the written fields in `data`, refusing whatever would be read back differently."""
    extra = as_object(extra)
    whole: dict[str, Any] = data | extra
    notes.append(extra)
    idle: Collection[str] = rule.idle_keys(whole) if rule else ()
    for key in idle:
        if key in data:
            raise Fault("this field has no meaning beside the others that are set", key)
    for key in map(as_key, extra):
        if key in declared and key not in idle:
            raise Fault("this key belongs in its own field, not in `extra`", key)
        if rule and not rule.takes_extra_keys(whole):
            raise Fault("`extra` has no meaning beside the fields that are set", key)
    return whole


def write_unknown(data: dict[str, Any], unknown: Mapping[str, Any], notes: list[Any]) -> None:
    notes.append(unknown)
    # A field that was set after decoding wins over a kept key of the same name.
    for key, item in unknown.items():
        data.setdefault(key, item)
