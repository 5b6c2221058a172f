"""Hypothesis strategies for every wire type, derived from the declarations."""

from functools import cache

import attrs
from hypothesis import strategies as st

from acp_schema import EncodeError
from acp_schema._model import markers, shapes
from acp_schema._model.wire import markers_of

AWKWARD = ["\ud83d", "\u2028", "\n", "\0", '"', "\\", "é", "🙂", "+", '"text":', "}}"]
texts = st.lists(st.sampled_from(["a", "Z", " ", *AWKWARD]), max_size=4).map("".join)
names = texts.map("_x".__add__)
"""Tags and keys that no version has a use for."""
doubles = st.floats(allow_nan=False, allow_infinity=False)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**70), 2**70) | doubles | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)


def classes_of(codec):
    declared = (getattr(codec.types, name) for name in codec.types.__all__)
    classes = [cls for cls in declared if isinstance(cls, type) and hasattr(cls, "__wire_markers__")]
    return [cls for cls in classes if codec._build.has(cls)]


def values(codec, annotation):
    """Values that the build can write, and that meet the constraints which only the schema states."""
    return _of_shape(codec, shapes.shape_of(annotation), {})


def _of_shape(codec, shape, bounds):
    def of(inner, **more):
        return _of_shape(codec, inner, bounds | more)

    match shape:
        case shapes.Scalar(kind) if kind is str:
            return texts.map(("a" * bounds.get("minLength", 0)).__add__)
        case shapes.Scalar(kind) if kind is bool:
            return st.booleans()
        case shapes.Scalar():
            return st.floats(bounds["minimum"], bounds["maximum"]) if "minimum" in bounds else doubles
        case shapes.Integer(allowed):
            return st.integers(allowed.low, allowed.high)
        case shapes.Choice(members):
            return st.sampled_from(members) | (names if shape.open else st.nothing())
        case shapes.Free(object_only):
            return st.dictionaries(texts, json_values, max_size=2) if object_only else json_values
        case shapes.Array(item):
            return st.lists(_of_shape(codec, item, {}), min_size=bounds.get("minItems", 0), max_size=2)
        case shapes.Map(value):
            return st.dictionaries(texts, of(value), max_size=2)
        case shapes.Nullable(inner):
            return st.none() | of(inner)
        case shapes.Marked(inner, markers.Length(low=low)):
            return of(inner, minLength=low, minItems=low)
        case shapes.Marked(inner, marker):
            return of(inner, **getattr(marker, "keywords", {}))
        case shapes.Alternatives(members):
            return st.one_of(*map(of, members))
        case shapes.Object() | shapes.Variants():
            return st.one_of(
                *(_of_class(codec, cls) for cls in shapes.classes_in(shape) if codec._build.has(cls))
            )


@cache
def _of_class(codec, cls):
    layout = codec._build.layout(cls)
    open_tags = [marker.key for marker in markers_of(cls, markers.OtherTag)]
    required, optional = {}, {}
    for field in layout.fields:
        strategy = names if field.key in open_tags else _of_shape(codec, field.shape, {})
        (required if field.default is attrs.NOTHING else optional)[field.name] = strategy
    if layout.extra:
        optional[layout.extra.name] = st.dictionaries(names, json_values, max_size=2)
    instances = st.fixed_dictionaries(required, optional=optional).map(lambda fields: cls(**fields))
    return instances.filter(lambda value: _keeps_the_rule(codec, value)) if layout.rule else instances


def _keeps_the_rule(codec, value):
    try:
        codec.unstructure(value)
    except EncodeError:
        return False
    return True


@st.composite
def mutations(draw, plain):
    """A copy of JSON data with one part replaced, removed or added."""
    if isinstance(plain, dict | list) and plain and draw(st.integers(0, 9)):
        copy = plain.copy()
        step = draw(st.sampled_from(list(plain) if isinstance(plain, dict) else range(len(plain))))
        match draw(st.integers(0, 7)):
            case 0:
                del copy[step]
            case 1 if isinstance(copy, dict):
                copy[draw(st.sampled_from(["type", "_meta", "error", "sessionId", "x"]))] = draw(json_values)
            case _:
                copy[step] = draw(mutations(plain[step]))
        return copy
    return draw(json_values)
