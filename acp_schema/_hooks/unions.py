"""Chooses a union's member.

Hooks look a variant up in `hooks` themselves. The methods here run when that fails: they make a
known variant's hook and store it, or deal with anything else without storing a thing.
"""

from functools import partial
from typing import Any

from acp_schema._errors import UsageError
from acp_schema._faults import Fault, class_name, mismatch, missing, quote
from acp_schema._hooks.checks import as_object
from acp_schema._hooks.finder import Finder
from acp_schema._hooks.recovery import keep_notes
from acp_schema._hooks.source import Hook
from acp_schema._model import shapes
from acp_schema._model.tagging import Tagging, Tags, tagging_of

_NAMES_SHOWN = 6


class FirstFit:
    """Tries the members of an untagged union in order."""

    def __init__(self, finder: Finder, shape: shapes.Alternatives) -> None:
        self._shape = shape
        self._finder = finder
        self._hooks: dict[type, list[Hook]] = {}

    def _candidates(self, kind: type) -> list[Hook]:
        finder = self._finder
        hooks = self._hooks[kind] = [
            finder.for_member(member)
            for member in self._shape.members
            if _may_hold(member, kind) or finder.may_take_anything(member)
        ]
        return hooks

    def _in_order(self, value: Any) -> list[Hook]:
        return self._hooks.get(type(value)) or self._candidates(type(value))

    def convert(self, value: Any, notes: list[Any]) -> Any:
        faults = []
        for hook in self._in_order(value):
            try:
                return _attempt(hook, value, notes)
            except Fault as fault:
                faults.append(fault)
        raise self._best(faults, value)

    def _best(self, faults: list[Fault], value: Any) -> Fault:
        """The fault of the member that got furthest."""
        if not faults:
            return mismatch(shapes.expectation(self._shape), value)
        return max(faults, key=lambda fault: (len(fault.steps), not fault.reason.endswith("missing")))


def _attempt(hook: Hook, value: Any, notes: list[Any]) -> Any:
    """Run a hook whose notes count only if it succeeds."""
    own = type(notes)()
    value = hook(value, own)
    if own:
        keep_notes(notes, own)
    return value


class BestFit(FirstFit):
    """Tries untagged classes, starting with those that have a field for more of the object's keys."""

    def __init__(self, finder: Finder, classes: tuple[type, ...]) -> None:
        super().__init__(finder, shapes.Alternatives(tuple(map(shapes.Object, classes))))
        self._keys = [{field.key for field in shapes.fields_of(cls)} for cls in classes]

    def _in_order(self, value: Any) -> list[Hook]:
        hooks = super()._in_order(value)
        if type(value) is not dict:
            return hooks
        ranked = sorted(zip(self._keys, hooks, strict=True), key=lambda pair: -len(pair[0] & value.keys()))
        return [hook for _, hook in ranked]


def check_retries(shape: shapes.Shape, owner: type) -> None:
    """Refuse untagged members that each lead back to `owner`: trying them takes exponential time."""
    match shape:
        case shapes.Alternatives(members):
            pass
        case shapes.Variants(classes) if tagging_of(classes) is None:
            members = tuple(map(shapes.Object, classes))
        case _:
            return
    recursive = [
        member
        for member in members
        if any(cls is owner or owner in shapes.reachable_from(cls) for cls in shapes.classes_in(member))
    ]
    if any(sum(_may_hold(member, kind) for member in recursive) > 1 for kind in (list, dict)):
        raise UsageError(f"{owner.__name__} contains itself through a union, whose classes need a Tag each")


def _may_hold(shape: shapes.Shape, kind: type) -> bool:
    """A quick way to rule a member out. Unusual types are left for its hook to judge."""
    if kind not in (str, bool, int, float, list, dict, type(None)):
        return True
    match shapes.bare(shape):
        case shapes.Free() | shapes.Foreign():
            return True
        case shapes.Scalar(own) if own is not float:
            return kind is own
        case shapes.Scalar() | shapes.Integer():
            return kind in (int, float)
        case shapes.Choice():
            return kind is str
        case shapes.Array():
            return kind is list
        case shapes.Alternatives(members):
            return any(_may_hold(member, kind) for member in members)
    return kind is dict


class TaggedReader:
    def __init__(self, finder: Finder, tagging: Tagging, outer: Tags) -> None:
        self._finder = finder
        self._tagging = tagging
        self._outer = outer
        self._owners = finder.build.enabled_owners(tagging)
        self.key = tagging.key
        self.hooks: dict[str, Hook] = {}

    def convert(self, data: Any, notes: list[Any]) -> Any:
        if type(data) is not dict:
            data = as_object(data)
        tag = data.get(self.key)
        if isinstance(tag, str):
            if tag in self._owners:
                return (self.hooks.get(tag) or self._make_hook(tag))(data, notes)
            if self._tagging.catch_all:
                return self._finder.for_class(self._tagging.catch_all, self._outer)(data, notes)
        if self._tagging.untagged:
            cls, marker = self._tagging.untagged
            if self.key not in data or marker.any_tag or tag in tuple(marker.also):
                return self._finder.for_class(cls, self._outer)(data, notes)
        expected = "a string" if self._tagging.catch_all else shapes.one_of(self._owners)
        raise mismatch(expected, tag, self.key) if self.key in data else missing(expected, self.key)

    def _make_hook(self, tag: str) -> Hook:
        classes, tags = self._owners[tag], (*self._outer, (self.key, str.__str__(tag)))
        if len(classes) > 1:
            hook: Hook = variant_reader(self._finder, classes, tags).convert
        else:
            hook = self._finder.for_class(classes[0], tags)
        if self._tagging.untagged and self._tagging.untagged[1].rescues:
            hook = partial(_or_else, hook, self._finder.for_class(self._tagging.untagged[0], self._outer))
        self.hooks[tag] = hook
        return hook


def variant_reader(finder: Finder, classes: tuple[type, ...], outer: Tags) -> TaggedReader | BestFit:
    tagging = tagging_of(classes)
    return TaggedReader(finder, tagging, outer) if tagging else BestFit(finder, classes)


def _or_else(hook: Hook, rescue: Hook, data: Any, notes: list[Any]) -> Any:
    try:
        return _attempt(hook, data, notes)
    except Fault as fault:
        try:
            return rescue(data, notes)
        except Fault:
            raise fault from None


class VariantWriter:
    def __init__(self, finder: Finder, classes: tuple[type, ...]) -> None:
        self._finder = finder
        self._classes = classes
        self.hooks: dict[type, Hook] = {}

    def convert(self, value: Any, notes: list[Any]) -> Any:
        cls = type(value)
        if cls not in self._classes:
            names = [class_name(cls) for cls in self._classes[:_NAMES_SHOWN]]
            more = ", ..." if len(self._classes) > _NAMES_SHOWN else ""
            raise mismatch(f"one of {', '.join(names)}{more}", value)
        hook = self.hooks[cls] = self._make_hook(cls, self._classes, ())
        return hook(value, notes)

    def _make_hook(self, cls: type, classes: tuple[type, ...], tags: Tags) -> Hook:
        tagging = tagging_of(classes) if len(classes) > 1 else None
        if tagging is None:
            return self._finder.for_class(cls, tags)
        for tag, owners in tagging.owners.items():
            if cls in owners:
                return self._make_hook(cls, owners, (*tags, (tagging.key, tag)))
        hook = self._finder.for_class(cls, tags)
        if cls is tagging.catch_all:
            return partial(_write_catch_all, hook, tagging.key, self._finder.build.enabled_owners(tagging))
        return hook


def _write_catch_all(
    hook: Hook, key: str, owners: dict[str, tuple[type, ...]], value: Any, notes: list[Any]
) -> Any:
    data = hook(value, notes)
    if isinstance(data, dict) and isinstance(data.get(key), str) and data[key] in owners:
        raise Fault(f"the tag {quote(data[key])} belongs to {class_name(owners[data[key]][0])}", key)
    return data
