"""The method tables agree with the types that they name."""

from typing import ForwardRef, get_args, get_origin, get_type_hints

import attrs
import pytest

from acp_schema import v1, v2
from acp_schema._model.asks import Asks
from acp_schema._model.shapes import classes_of

ROWS = [
    pytest.param(types, method, id=f"v{types.PROTOCOL_VERSION}-{method.params}")
    for types in (v1, v2)
    for method in types.METHODS
]


def result_named_by(cls, types):
    if "_types" in vars(cls):
        return get_args(get_type_hints(vars(cls)["_types"])["return"])[1]
    for base in vars(cls).get("__orig_bases__", ()):
        if get_origin(base) is Asks:
            [result] = get_args(base)
            return getattr(types, result.__forward_arg__) if isinstance(result, ForwardRef) else result
    return None


@pytest.mark.parametrize(("types", "method"), ROWS)
def test_a_row_names_exported_types_and_its_params_name_its_result(types, method):
    for name in filter(None, (method.params, method.result)):
        assert name in types.__all__, f"{method.name} names {name}, which is in no topic's __all__"
    result = method.result and getattr(types, method.result)

    for cls in classes_of(getattr(types, method.params)):
        assert result_named_by(cls, types) == result, f"{cls.__name__} must ask for {method.result}"


@pytest.mark.parametrize("types", [v1, v2])
def test_every_class_that_asks_has_a_row(types):
    exported = [getattr(types, name) for name in types.__all__]
    asking = {cls for cls in exported if isinstance(cls, type) and issubclass(cls, Asks)}
    requests = [getattr(types, method.params, None) for method in types.METHODS if method.result]

    assert asking == {cls for params in filter(None, requests) for cls in classes_of(params)}


def test_asking_leaves_a_class_slotted():
    @attrs.define
    class Ping(Asks[str]):
        count: int

    assert not hasattr(Ping(1), "__dict__")
    assert not hasattr(v1.NewSessionRequest(cwd="/"), "__dict__")
