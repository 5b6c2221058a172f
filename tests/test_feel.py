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
