"""The cattrs converter that each codec owns."""

from collections.abc import Callable, Set
from datetime import date, time
from typing import Any, NoReturn, get_origin
from uuid import UUID

import cattrs

from acp_schema._errors import UsageError


def has_no_json_form(annotation: Any, *_: Any) -> NoReturn:
    raise UsageError(f"{annotation!r} has no JSON form; register hooks for it on `codec.converter` first")


def refuse_bytes(data: Any, cls: type) -> NoReturn:
    """cattrs would make a gigabyte of zeros out of the number 1e9."""
    has_no_json_form(cls)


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
    converter.register_structure_hook(bytes, refuse_bytes)
    converter.register_structure_hook(UUID, lambda text, cls: cls(text))
    converter.register_unstructure_hook(UUID, str)
    for kind in (date, time):
        converter.register_structure_hook(kind, lambda text, cls: cls.fromisoformat(text))
        converter.register_unstructure_hook(kind, lambda value: value.isoformat())
    return converter
