"""The form of `record`'s logs, for writing and for reading.

A record has the `time`, the `sender` and the `line` without its newline. Bytes that are not UTF-8 stand as
lone surrogates. A record that is `unfinished` had no newline yet, and the sender's next one continues it.
"""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

from acp_schema._faults import Fault
from acp_schema._json.reading import parse
from acp_schema._json.writing import write_carefully

_START = re.compile(rb'\{"time":"[-\d]+T[:.\d]+\+00:00","sender":"(?:client|agent)","line":"')


def record_of(sender: str, line: bytes | bytearray, *, is_finished: bool) -> bytes:
    record: dict[str, object] = {
        "time": datetime.now(UTC).isoformat(timespec="microseconds"),
        "sender": sender,
        "line": line.decode("utf-8", "surrogateescape"),
    }
    if not is_finished:
        record["unfinished"] = True
    return write_carefully(record) + b"\n"


def starts_log(record: bytes) -> bool:
    return bool(_START.match(record))


def lines_in(records: Iterable[tuple[int, bytes]], limit: int) -> Iterator[tuple[int, bytes, str | None]]:
    """Each line as it was sent, up to a little past `limit`, with its first record's number and its sender.

    What is no such record comes out as it is, with no sender.
    """
    begun: dict[str, tuple[int, bytearray]] = {}
    for number, record in records:
        if (fields := _fields(record)) is None:
            yield number, record, None
            continue
        sender, part, is_finished = fields
        first, line = begun.setdefault(sender, (number, bytearray()))
        if len(line) <= limit:
            line += part
        if is_finished:
            del begun[sender]
            yield first, bytes(line), sender
    yield from ((first, bytes(line), sender) for sender, (first, line) in begun.items())


def _fields(record: bytes) -> tuple[str, bytes, bool] | None:
    try:
        match parse(record)[0]:
            case {"sender": "client" | "agent" as sender, "line": str(line), **others}:
                return sender, line.encode("utf-8", "surrogateescape"), not others.get("unfinished")
    except (Fault, UnicodeEncodeError):
        pass
    return None
