"""The names and the docstrings of a version's types."""

from types import ModuleType, UnionType
from typing import Any, get_args

from acp_schema._model.docstrings import docstring
from acp_schema._model.lazy_exports import topics_of
from acp_schema._model.markers import Inline, OtherTag
from acp_schema._model.wire import own_markers


class Catalog:
    def __init__(self, types: ModuleType) -> None:
        self.types: dict[str, Any] = {}
        self._modules: dict[str, str] = {}
        for module in topics_of(types.__name__):
            for name in module.__all__:
                self.types[name] = getattr(module, name)
                self._modules[name] = module.__name__
        self._unions = {
            frozenset(get_args(union)): name
            for name, union in self.types.items()
            if isinstance(union, UnionType)
        }

    def describe(self, name: str) -> str:
        return docstring(self._modules[name], name)

    def union_name(self, classes: tuple[type, ...]) -> str:
        return self._unions[frozenset(classes)]

    def has_definition(self, cls: type) -> bool:
        """Whether the class has an entry of its own in `$defs`."""
        is_inline = any(marker is Inline or isinstance(marker, OtherTag) for marker in own_markers(cls))
        return self.types.get(cls.__name__) is cls and not is_inline
