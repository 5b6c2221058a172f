"""Cutting the stream into lines."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import chunk, line, update_line

from acp_schema import Connection, Invalid, Notification

FIRST, SECOND = update_line(chunk("one")), line(method="_acme/x", params=["two"])
ANSWER = line(result="x" * 2000, id=0)
FRAGMENTS = [
    FIRST,
    SECOND,
    ANSWER,
    FIRST[:-1],
    FIRST[:90],
    b"\n",
    b"\r\n",
    b"\r",
    b" ",
    b"\xef\xbb\xbf",
    b"[" * 300,
]


def feed(codec, pieces, **options):
    connection = Connection(codec, side="client", **options)
    return [message for piece in [*filter(None, pieces), b""] for message in connection.receive(piece)]


@pytest.mark.parametrize(
    "stream",
    [
        FIRST + SECOND[:-1],
        (FIRST + SECOND).replace(b"\n", b"\r\n"),
        b"\n" + FIRST + b"\r\n \t\n" + SECOND + b"\n",
        b"\xef\xbb\xbf" + FIRST + SECOND,
        b"\xef\xbb\xbf\r\n" + FIRST + SECOND,
    ],
)
def test_an_untidy_stream_gives_the_same_messages(codec, stream):
    clean = feed(codec, [FIRST, SECOND])

    assert [type(message) for message in clean] == [Notification] * 2
    assert feed(codec, [stream]) == clean
    assert feed(codec, [bytes([byte]) for byte in stream]) == clean


def test_only_a_newline_ends_a_line(agent, client):
    text = "a\u2028b\u0085c\x0bd\re"
    [message] = client.receive(agent.text_stream("s")(text))

    assert message.params.update.content.text == text


def test_a_buffer_may_be_reused_between_reads(client):
    buffer = bytearray(SECOND[:20])
    client.receive(memoryview(buffer))
    buffer[:] = SECOND[20:]

    assert client.receive(buffer) == [Notification("_acme/x", ["two"])]


def test_a_long_line_in_small_pieces_is_one_message(codec):
    text = "é" * 2_500_000
    stream = update_line(chunk("@")).replace(b"@", text.encode())
    [message] = feed(codec, (stream[start : start + 4096] for start in range(0, len(stream), 4096)))

    assert message.params.update.content.text == text


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b""])
def test_the_limit_counts_the_line_without_its_ending(codec, ending):
    content = SECOND[:-1]
    [fits] = feed(codec, [content + ending], max_line_bytes=len(content))
    [too_long] = feed(codec, [content + ending], max_line_bytes=len(content) - 1)

    assert isinstance(fits, Notification)
    assert isinstance(too_long, Invalid)
    assert f"limit of {len(content) - 1} bytes" in too_long.error.reason


@given(
    parts=st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=8), max_size=14),
    limit=st.sampled_from([16, len(FIRST) - 2, len(FIRST) - 1, 10_000]),
    data=st.data(),
)
def test_any_bytes_cut_anywhere_give_the_same_messages(codec, parts, limit, data):
    stream = b"".join(parts)
    cuts = sorted(data.draw(st.lists(st.integers(0, len(stream)))))
    pieces = [stream[start:end] for start, end in pairwise([0, *cuts, len(stream)])]
    whole = feed(codec, [stream], max_line_bytes=limit)

    assert feed(codec, pieces, max_line_bytes=limit) == whole
    assert feed(codec, parts, max_line_bytes=limit) == whole
