"""Loads a version's wire types on demand, since defining them all would dominate start-up."""

from importlib import import_module
from typing import Any


def load_on_demand(namespace: dict[str, Any], topics: str) -> None:
    """Make a package export its `topics` modules, which are imported in order until a name is found."""
    package = namespace["__name__"]

    def load_until(wanted: str | None) -> None:
        names = []
        for topic in topics.split():
            module = import_module(topic, package)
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

    namespace.update(__getattr__=__getattr__, __dir__=__dir__, _TOPICS=topics.split())
