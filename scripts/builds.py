"""The four builds that match the published schemas, by the path that each has in the npm package."""

from acp_schema import Codec, v1, v2

STABLE = ["unstable_session_system_prompt"]
V2 = "unstable_protocol_v2"

PUBLISHED = {
    "v1/schema.json": Codec(v1, features=STABLE),
    "v1/schema.unstable.json": Codec(v1, features=["unstable"]),
    "v2/schema.json": Codec(v2, features=[*STABLE, V2]),
    "v2/schema.unstable.json": Codec(v2, features=["unstable", V2]),
}
