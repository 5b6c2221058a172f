"""Registers our generators with a cattrs converter, as its hook factories."""

from collections.abc import Callable
from typing import Any

import cattrs

from acp_schema._hooks.cache import Readers, Writers
from acp_schema._hooks.converter import Converter, new_converter
from acp_schema._hooks.stock import SCALARS, Finders, StockHook, StockStructureHook, StockUnstructureHook
from acp_schema._model import shapes
from acp_schema._model.build import Build
from acp_schema._model.wire import WireObject


def new_engine(build: Build) -> tuple[Converter, Readers, Writers]:
    """A converter on which every type that we know follows our rules, and the hooks that it leads to."""
    read: Finders = {}
    write: Finders = {}
    converter = new_converter(lambda annotation: StockUnstructureHook(write, annotation))
    readers, writers = Readers(build, converter), Writers(build, converter)
    read[build.version], write[build.version] = readers.generated, writers.generated
    _register(converter, _is_known, read, write)
    for scalar in SCALARS:  # cattrs' own coerce, and outrank any factory.
        converter.register_structure_hook(scalar, StockStructureHook(read, scalar))
        converter.register_unstructure_hook(scalar, StockUnstructureHook(write, scalar))
    # Where no type is declared, each value's own class decides.
    converter.register_unstructure_hook_func(lambda it: it is tuple, StockUnstructureHook(write, tuple))
    return converter, readers, writers


def configure(converter: cattrs.BaseConverter, readers: Readers, writers: Writers) -> None:
    """Pass the wire types on another converter to these hooks, beside those of any other version."""
    version = readers.build.version

    def beside(known: Any, find: Callable[[Any], Any]) -> Finders:
        others = known.finders if isinstance(known, StockHook) else {}
        return {each: others[each] for each in others if each != version} | {version: find}

    read = beside(converter.get_structure_hook(WireObject), readers.__getitem__)
    write = beside(converter.get_unstructure_hook(WireObject), writers.__getitem__)
    _register(converter, _is_wire_type, read, write)


def _register(
    converter: cattrs.BaseConverter, takes: Callable[[Any], bool], read: Finders, write: Finders
) -> None:
    converter.register_structure_hook_factory(takes, lambda annotation: StockStructureHook(read, annotation))
    converter.register_unstructure_hook_factory(
        takes, lambda annotation: StockUnstructureHook(write, annotation)
    )


def _is_known(annotation: Any) -> bool:
    return not isinstance(shapes.shape_of(annotation), shapes.Foreign)


def _is_wire_type(annotation: Any) -> bool:
    """Whether this is one of our classes, unions or named aliases."""
    classes = shapes.classes_of(annotation)
    is_alias = isinstance(shapes.shape_of(annotation), shapes.Marked)
    return is_alias or (bool(classes) and all(issubclass(cls, WireObject) for cls in classes))
