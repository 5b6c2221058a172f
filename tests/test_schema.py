"""The exported JSON Schema, and the tool that compares it with the published one."""

import copy
import json
import re
import runpy
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from support import FEATURES, PROMPT, PROTOCOL_V2, V1, chunk, update_line

from acp_schema import Codec

differences = runpy.run_path(Path(__file__).parent.parent / "scripts" / "drift.py")["differences"]


def test_the_schema_is_valid_and_judges_whole_messages(codec):
    schema = codec.json_schema()
    Draft202012Validator.check_schema(schema)
    validator = Draft202012Validator(schema)

    assert validator.is_valid(json.loads(update_line(chunk("t"))))
    assert not validator.is_valid({"jsonrpc": "1.0", "method": "session/update"})


def test_a_definition_has_its_method_side_and_hints(codec):
    request = codec.json_schema()["$defs"]["NewSessionRequest"]

    assert (request["x-method"], request["x-side"]) == ("session/new", "agent")
    assert request["properties"]["_meta"]["x-deserialize-default-on-error"] is True
    assert request["properties"]["mcpServers"]["x-deserialize-default-on-null"] is True
    assert ("systemPrompt" in request["properties"]) == (PROMPT in FEATURES)


def test_every_definition_is_described(codec):
    assert [name for name, entry in codec.json_schema()["$defs"].items() if not entry["description"]] == []


def test_a_build_with_no_feature_has_no_trace_of_a_gated_item(types):
    bare, full = (Codec(types, features=[PROTOCOL_V2, *more]).json_schema() for more in ([], ["unstable"]))
    gated = full["$defs"].keys() - bare["$defs"].keys()
    methods = {entry.get("x-method") for name, entry in full["$defs"].items() if name in gated} - {None}
    text = json.dumps(bare)

    assert {"SystemPrompt", "ForkSessionRequest"} <= gated
    assert [name for name in gated | methods if re.search(rf"\b{name}\b", text)] == []
    assert re.findall(r"(?i)system.?prompt|unstable", text) == []


def test_a_caller_may_change_the_schema_that_it_gets(codec):
    before = copy.deepcopy(codec.json_schema())
    codec.json_schema()["$defs"]["TextContent"]["properties"]["text"].clear()

    assert codec.json_schema() == before


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"Diff": {', '"Patch": {', "$defs.Patch: published present, ours absent"),
        ('"newText": {', '"newerText": {', "$defs.Diff.properties.newText: published absent, ours present"),
        ('"required": ["path", "newText"]', '"required": ["path"]', "$defs.Diff.required"),
        ('"const": "resource_link"', '"const": "link"', "$defs.ContentBlock.oneOf[type=link]"),
        (
            '"x-deserialize-default-on-null": true',
            '"x-deserialize-default-on-null": false',
            "default-on-null",
        ),
        ('"x-method": "session/new"', '"x-method": "session/create"', "$defs.NewSessionRequest.x-method"),
        ('"format": "uint16"', '"format": "uint32"', "$defs.ProtocolVersion.format"),
    ],
)
def test_drift_finds_each_kind_of_difference(old, new, expected):
    ours = V1.json_schema()
    published = json.loads(json.dumps(ours).replace(old, new))

    assert any(expected in difference for difference in differences(published, ours))


def test_drift_ignores_prose():
    ours = V1.json_schema()
    reworded = json.loads(json.dumps(ours).replace("Starts a session.", "Other words."))

    assert reworded != ours
    assert differences(reworded, ours) == []
