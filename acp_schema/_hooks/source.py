"""Collects the lines of one generated function and compiles them.

Only declarations reach this text. What a peer sends is never part of it.
"""

import linecache
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias

Hook: TypeAlias = Callable[..., Any]
"""In either direction, `hook(value, notes)` returns the converted value or raises `Fault`."""


class Source:
    def __init__(self, name: str, parameters: str) -> None:
        self._name = name
        self._lines = [f"def {name}({parameters}):"]
        self._depth = 1
        self._namespace: dict[str, Any] = {}

    def line(self, text: str) -> None:
        self._lines.append("    " * self._depth + text)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.line(f"{header}:")
        self._depth += 1
        yield
        self._depth -= 1

    def when(self, condition: str, statement: str) -> None:
        with self.block(f"if {condition}"):
            self.line(statement)

    def bind(self, value: Any, name: str = "") -> str:
        """Make `value` a global of the function, and return the name that it has there."""
        name = name or value.__name__
        while self._namespace.setdefault(name, value) is not value:
            name += "_"
        return name

    def blank(self, cls: type) -> str:
        """An expression for an instance with nothing set. A ready tuple of arguments saves a third."""
        return f"{self.bind(object.__new__, 'new')}(*{self.bind((cls,), f'A_{cls.__name__}')})"

    def bind_lazily(self, make: Callable[[], Hook], name: str) -> str:
        """Bind a hook that is made when it is first called, which also lets types refer to themselves."""

        def first_call(*arguments: Any) -> Any:
            hook = self._namespace[bound] = make()
            return hook(*arguments)

        bound = self.bind(first_call, name)
        return bound

    def compile(self, origin: str) -> Hook:
        """The function, with its text registered so that tracebacks and `inspect` can show it."""
        text = "\n".join(self._lines) + "\n"
        filename = f"<acp_schema {self._name} {origin} #{hash(text) & 0xFFFFFF:06x}>"
        linecache.cache[filename] = (len(text), None, text.splitlines(keepends=True), filename)
        exec(compile(text, filename, "exec"), self._namespace)
        hook: Hook = self._namespace[self._name]
        return hook
