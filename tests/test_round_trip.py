"""Properties of every type in the build."""

import json
import pickle
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator
from strategies import classes_of, mutations, values
from support import CODECS, keeping, read

from acp_schema import DecodeError
from acp_schema._model import shapes


def names_in(codec):
    """Every class, and every alias that the schema has."""
    envelopes = {name for name in schema(codec)["$defs"] if not is_type(getattr(codec.types, name))}
    return sorted({cls.__name__ for cls in classes_of(codec)} | schema(codec)["$defs"].keys() - envelopes)


def is_type(annotation):
    return all(hasattr(cls, "__wire_markers__") for cls in shapes.classes_in(shapes.shape_of(annotation)))


@cache
def schema(codec):
    return codec.json_schema()


every_type = pytest.mark.parametrize(
    ("codec", "name"),
    [
        pytest.param(codec, name, id=f"v{codec.version}.{name}")
        for codec in CODECS
        for name in names_in(codec)
    ],
)


@every_type
@settings(max_examples=10)
@given(data=st.data())
def test_a_value_survives_the_wire_and_fits_the_schema(codec, name, data):
    kind, definitions = getattr(codec.types, name), schema(codec)["$defs"]
    value = data.draw(values(codec, kind))
    encoded = codec.encode(value, kind)

    assert codec.decode(encoded, kind) == value
    assert codec.structure(codec.unstructure(value, kind), kind) == value
    assert pickle.loads(pickle.dumps(value)) == value
    if name in definitions:
        Draft202012Validator({"$defs": definitions, "$ref": f"#/$defs/{name}"}).validate(json.loads(encoded))


@every_type
@settings(max_examples=10)
@given(data=st.data(), keep_unknown=st.booleans())
def test_a_mutation_is_refused_or_can_be_written_back(codec, name, data, keep_unknown):
    kind = getattr(codec.types, name)
    plain = data.draw(mutations(codec.unstructure(data.draw(values(codec, kind)), kind)))
    codec = keeping(codec, keep_unknown)
    try:
        value = read(codec, plain, kind)
    except DecodeError:
        return
    assert codec.decode(codec.encode(value, kind), kind) == value
