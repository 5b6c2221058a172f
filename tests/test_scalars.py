"""Scalars are checked and never coerced."""

import pytest
from support import V1, read, refused

from acp_schema import DecodeError, v1


@pytest.mark.parametrize(
    ("kind", "plain", "message"),
    [
        (v1.TextContent, {"text": None}, "$.text: expected a string, found null"),
        (v1.TextContent, {"text": 1}, "$.text: expected a string, found the number 1"),
        (v1.TextContent, {}, "$.text: expected a string, found nothing: the key is missing"),
        (bool, "false", "$: expected a boolean, found the string 'false'"),
        (bool, 0, "$: expected a boolean, found the number 0"),
        (v1.ProtocolVersion, 1.9, "$: expected an integer, found the number 1.9"),
        (v1.ProtocolVersion, True, "$: expected an integer, found the boolean true"),
        (v1.ProtocolVersion, "1", "$: expected an integer, found the string '1'"),
        (v1.ProtocolVersion, 65536, "$: expected an integer from 0 to 65535, found the number 65536"),
        (v1.ProtocolVersion, 10**30, "$: expected an integer from 0 to 65535, found the number 1e+30"),
        (list[str], "abc", "$: expected an array, found the string 'abc'"),
        (v1.Cost, {"amount": True, "currency": "c"}, "$.amount: expected a number, found the boolean true"),
        (v1.Role, "robot", "$: expected one of 'assistant', 'user', found the string 'robot'"),
    ],
)
def test_an_error_says_where_what_was_expected_and_what_was_found(kind, plain, message):
    with pytest.raises(DecodeError) as caught:
        read(V1, plain, kind)

    assert (str(caught.value), caught.value.code) == (message, -32602)


@pytest.mark.parametrize("plain", ["x", [], True, 0])
def test_only_an_object_is_an_object(codec, types, plain):
    with refused("$", match="expected an object"):
        read(codec, plain, types.SessionDeleteCapabilities)


def test_a_whole_double_is_an_integer(codec, types):
    assert repr(codec.decode(b"1.0", types.ProtocolVersion)) == "1"


@pytest.mark.parametrize("used", [-1, 2**64, 10**30])
def test_a_typed_integer_has_a_range(codec, types, used):
    with refused("$.used"):
        read(codec, {"used": used, "size": 1}, types.UsageUpdate)


def test_the_edges_of_a_range_are_exact(codec, types):
    assert read(codec, {"used": 2**64 - 1, "size": 0}, types.UsageUpdate).used == 2**64 - 1
    assert read(codec, -(2**63), types.RequestId) == -(2**63)
    with refused("$"):
        read(codec, -(2**63) - 1, types.RequestId)


def test_peers_text_in_an_error_is_short_and_cannot_control_a_terminal():
    with pytest.raises(DecodeError) as caught:
        read(V1, {"\x1b[2J" * 999: "\x1b]0;\u202e" * 999}, dict[str, bool])

    message = str(caught.value)
    assert message.isascii()
    assert message.isprintable()
    assert len(message) < 250
