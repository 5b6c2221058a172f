"""What a person sees at the prompt."""

import pydoc

import pytest

import acp_schema
from acp_schema import v1, v2


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (v1.InitializeResponse(protocol_version=1), "InitializeResponse(protocol_version=1)"),
        (v1.TextContent("t", meta={}), "TextContent(text='t', meta={})"),
        (v1.SystemPrompt([], mode="override"), "SystemPrompt(mode='override', content=[])"),
        (v2.ToolCallUpdate(tool_call_id="c", title=None), "ToolCallUpdate(tool_call_id='c', title=None)"),
    ],
)
def test_a_repr_leaves_out_the_defaults(value, shown):
    assert repr(value) == shown


def test_help_shows_the_fields_docs(types):
    assert "cwd: The working directory" in pydoc.render_doc(types.NewSessionRequest)


def test_dir_lists_every_type(codec, types):
    assert set(dir(types)) >= codec.json_schema()["$defs"].keys()
    assert set(dir(acp_schema)) >= set(acp_schema.__all__)


def test_a_misspelt_name_is_an_error(types):
    with pytest.raises(AttributeError, match="TextContnet"):
        _ = types.TextContnet
    with pytest.raises(AttributeError, match="txet"):
        types.TextContent("t").txet = "t"


def test_values_are_equal_by_class_and_fields_and_have_no_hash():
    assert v1.TextContent("t", meta={"a": 1}) == v1.TextContent("t", meta={"a": 1})
    assert v1.TextContent("t") not in (
        v1.TextContent("u"),
        v1.TextContent("t", meta={}),
        v2.TextContent("t"),
        "t",
    )
    with pytest.raises(TypeError, match="unhashable"):
        hash(v1.TextContent("t"))
