"""Docstrings of classes, fields and aliases, read from the source, since Python keeps only the first."""

import ast
import inspect
import sys
import textwrap
from contextlib import suppress
from functools import cache
from itertools import pairwise

import attrs


@cache
def _docstrings(module: str) -> dict[str, str]:
    """The docstrings in a module, by qualified name."""
    found: dict[str, str] = {}

    def collect(body: list[ast.stmt], prefix: str) -> None:
        for node in body:
            if isinstance(node, ast.ClassDef):
                found[prefix + node.name] = ast.get_docstring(node) or ""
                collect(node.body, f"{prefix}{node.name}.")
        for pair in pairwise(body):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    found[prefix + name] = inspect.cleandoc(text)

    # A frozen program or a REPL has no source, and so no field docs.
    with suppress(OSError, TypeError):
        collect(ast.parse(inspect.getsource(sys.modules[module])).body, "")
    return found


def docstring(module: str, name: str) -> str:
    """The docstring of a class or an alias, as one line."""
    return " ".join(_docstrings(module).get(name, "").split())


def field_docstring(cls: type, name: str) -> str:
    found = (docstring(base.__module__, f"{base.__qualname__}.{name}") for base in cls.__mro__)
    return next(filter(None, found), "")


def help_text(cls: type, summary: str | None) -> str:
    """What `help()` shows for a wire type."""
    entries = [
        textwrap.fill(f"{field.name}: {text}", 88, initial_indent=" " * 4, subsequent_indent=" " * 8)
        for field in attrs.fields(cls)
        if (text := field_docstring(cls, field.name))
    ]
    text = inspect.cleandoc(summary or "")
    return "\n".join([text, "", "Attributes:", *entries]) if entries else text
