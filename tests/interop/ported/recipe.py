from pydantic import TypeAdapter

from acp_schema import Codec, v1, v2

FEATURES = ["unstable", "unstable_protocol_v2"]
V1 = Codec(v1, features=FEATURES, keep_unknown=True)
V2 = Codec(v2, features=FEATURES, keep_unknown=True)


def from_sdk(codec, model, our_type):
    plain = model.model_dump(mode="json", by_alias=True, exclude_unset=True)
    return codec.structure(plain, our_type)


def to_sdk(codec, value, sdk_type):
    return TypeAdapter(sdk_type).validate_python(codec.unstructure(value))
