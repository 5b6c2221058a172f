"""How the tags on a union's classes tell them apart."""

from functools import cache
from typing import NamedTuple, TypeAlias

from acp_schema._errors import UsageError
from acp_schema._model.markers import Marker, NoTag, OtherTag, Tag
from acp_schema._model.wire import markers_of

Tags: TypeAlias = tuple[tuple[str, str], ...]
"""The keys and values that stand in an object beside its fields."""


class Tagging(NamedTuple):
    key: str
    owners: dict[str, tuple[type, ...]]
    """The classes under each tag. Several share one where a further tag tells them apart."""
    catch_all: type | None
    untagged: tuple[type, NoTag] | None


def tags_of(cls: type) -> Tags:
    return tuple((tag.key, tag.value) for tag in markers_of(cls, Tag))


@cache
def tagging_of(classes: tuple[type, ...]) -> Tagging | None:
    """How to choose among `classes`, or `None` if they have no tags and are tried in order."""
    selectors = [
        [marker for marker in markers_of(cls, Marker) if isinstance(marker, Tag | OtherTag | NoTag)]
        for cls in classes
    ]
    if not any(selectors):
        return None
    # Tags that all the classes share belong to an outer union, as `state_update` does.
    for level in zip(*selectors, strict=False):
        if len({repr(marker) for marker in level}) > 1 and len({marker.key for marker in level}) == 1:
            break
    else:
        raise UsageError(f"no tag tells {', '.join(cls.__name__ for cls in classes)} apart")
    owners: dict[str, tuple[type, ...]] = {}
    catch_all = untagged = None
    for cls, marker in zip(classes, level, strict=True):
        if isinstance(marker, Tag):
            owners[marker.value] = (*owners.get(marker.value, ()), cls)
        elif isinstance(marker, NoTag):
            untagged = (cls, marker)
        else:
            catch_all = cls
    return Tagging(level[0].key, owners, catch_all, untagged)


def check_tags(classes: tuple[type, ...]) -> None:
    """Raise `UsageError` unless the classes can be told apart, those that share a tag too."""
    if tagging := tagging_of(classes):
        for owners in tagging.owners.values():
            if len(owners) > 1:
                check_tags(owners)
