"""The cattrs converter that each codec owns."""

from collections import deque
from collections.abc import Callable, Mapping, MutableSequence, MutableSet, Set
from dataclasses import is_dataclass
from datetime import date, time
from types import GenericAlias
from typing import Any, NoReturn, get_args, get_origin
from uuid import UUID

import cattrs

from acp_schema._errors import UsageError
from acp_schema._faults import Fault, mismatch
from acp_schema._hooks.overrides import fault_of

_COLLECTIONS: dict[Any, type] = {
    tuple: tuple,
    deque: deque,
    MutableSequence: list,
    set: set,
    MutableSet: set,
    frozenset: frozenset,
    Set: frozenset,
}


def has_no_json_form(annotation: Any, *_: Any) -> NoReturn:
    raise UsageError(f"{annotation!r} has no JSON form; register hooks for it on `codec.converter` first")


def refuse_bytes(data: Any, cls: type) -> NoReturn:
    """cattrs would make a gigabyte of zeros out of the number 1e9."""
    has_no_json_form(cls)


def _collection_reader(annotation: Any, converter: cattrs.Converter) -> Callable[[Any, Any], Any]:
    """cattrs would take anything that it can iterate over, such as the letters of a string."""
    make, items = _COLLECTIONS[get_origin(annotation) or annotation], get_args(annotation)
    for item in items:
        if item is not ...:
            converter.get_structure_hook(item, cache_result=False)  # Refuses a type that has no JSON form.
    is_record = make is tuple and items and items[-1] is not ...
    array: Any = GenericAlias(list, items[0] if items and not is_record else Any)

    def read(data: Any, cls: Any) -> Any:
        values = converter.structure(list(data) if isinstance(data, Set) else data, array)
        if not is_record:
            return make(values)
        if len(values) != len(items):
            raise Fault(f"expected {len(items)} items, found {len(values)}").for_reader()
        for index, item in enumerate(items):
            try:
                values[index] = converter.structure(values[index], item)
            except Exception as error:
                raise fault_of(error, "its hook").under(index).for_reader() from None
        return tuple(values)

    return read


def _dataclass_reader(annotation: Any, converter: cattrs.Converter) -> Callable[[Any, Any], Any]:
    """cattrs would read a string or an array as a dataclass that has defaults for everything."""
    hook = converter.gen_structure_attrs_fromdict(annotation)

    def read(data: Any, cls: Any) -> Any:
        if not isinstance(data, Mapping):
            raise mismatch("an object", data).for_reader()
        return hook(data, cls)

    return read


class Converter(cattrs.Converter):
    """Says when a hook is registered, since generated hooks hold on to those of their children."""

    on_change: Callable[[], None] | None = None
    is_customized = False

    def register_structure_hook(self, cl: Any, func: Any = None) -> Any:
        # cattrs cannot register an `Annotated` alias, and would rank a union below our factory.
        if func is not None and get_origin(cl) is not None:
            return self.register_structure_hook_func(lambda annotation: annotation == cl, func)
        return self._changed(super().register_structure_hook(cl, func))

    def register_unstructure_hook(self, cls: Any = None, func: Any = None) -> Any:
        if func is not None and get_origin(cls) is not None:
            return self.register_unstructure_hook_func(lambda annotation: annotation == cls, func)
        return self._changed(super().register_unstructure_hook(cls, func))

    def register_structure_hook_func(self, check_func: Any, func: Any) -> None:
        super().register_structure_hook_func(check_func, func)
        self._changed(None)

    def register_unstructure_hook_func(self, check_func: Any, func: Any) -> None:
        super().register_unstructure_hook_func(check_func, func)
        self._changed(None)

    def register_structure_hook_factory(self, predicate: Any, factory: Any = None) -> Any:
        if factory is None:
            return lambda decorated: self.register_structure_hook_factory(predicate, decorated)
        return self._changed(super().register_structure_hook_factory(predicate, factory))

    def register_unstructure_hook_factory(self, predicate: Any, factory: Any = None) -> Any:
        if factory is None:
            return lambda decorated: self.register_unstructure_hook_factory(predicate, decorated)
        return self._changed(super().register_unstructure_hook_factory(predicate, factory))

    def _changed(self, result: Any) -> Any:
        if self.on_change is not None:
            self.is_customized = True
            self.on_change()
        return result


def new_converter(unstructure_fallback: Callable[[Any], Callable[[Any], Any]]) -> Converter:
    """A converter whose types of the standard library have a JSON form, or say that they have none."""
    converter = Converter(
        structure_fallback_factory=has_no_json_form,
        unstructure_fallback_factory=unstructure_fallback,
        unstruct_collection_overrides={Set: list},
    )
    converter.register_structure_hook_factory(
        lambda it: (get_origin(it) or it) in _COLLECTIONS, _collection_reader
    )
    converter.register_structure_hook_factory(
        lambda it: is_dataclass(get_origin(it) or it), _dataclass_reader
    )
    converter.register_structure_hook(bytes, refuse_bytes)
    converter.register_structure_hook(UUID, lambda text, cls: cls(text))
    converter.register_unstructure_hook(UUID, str)
    for kind in (date, time):
        converter.register_structure_hook(kind, lambda text, cls: cls.fromisoformat(text))
        converter.register_unstructure_hook(kind, lambda value: value.isoformat())
    return converter
