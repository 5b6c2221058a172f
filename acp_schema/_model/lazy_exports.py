"""Loads a version's wire types on demand, since defining them all would dominate start-up."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any


def topics_of(package: str) -> Iterator[ModuleType]:
    """The modules that a version's `_topics` lists, each imported when its turn comes."""
    return map(import_module, _topic_names(package))


@cache
def _topic_names(package: str) -> list[str]:
    # Running the list would load every type. Its code holds the names in order, and needs no source file.
    spec: Any = find_spec(f"{package}._topics")
    return [name for name in spec.loader.get_code(spec.name).co_names if "." in name]


def load_on_demand(namespace: dict[str, Any]) -> None:
    """Make a package export its topics, which are imported in order until a name is found."""
    package = namespace["__name__"]

    def load_until(wanted: str | None) -> None:
        names = []
        for module in topics_of(package):
            namespace.update({name: getattr(module, name) for name in module.__all__})
            names += module.__all__
            if wanted in module.__all__:
                return
        namespace["__all__"] = sorted(names)

    def __getattr__(name: str) -> Any:
        if name == "__all__" or name[:1].isupper():
            load_until(name)
        if name not in namespace:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return namespace[name]

    def __dir__() -> list[str]:
        load_until(None)
        return list(namespace)

    namespace.update(__getattr__=__getattr__, __dir__=__dir__)
