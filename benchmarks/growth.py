"""How time and memory grow with the input, and what a long stream leaves behind."""

import gc
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from typing import Any

from contenders import Ours, codec_for
from timing import Job, race
from workloads import UPDATE, Author, Workload, line_of, workload

from acp_schema import Connection

PIECE = 4096
GROWING: dict[str, Callable[[Author, int], Workload]] = {
    "an image of 2 MB, then 20 MB": lambda author, scale: workload(
        "", 1, "session/prompt", [author.image(2_000_000 * scale)]
    ),
    "a list of 5,000 items, then 50,000": lambda author, scale: workload(
        "", 1, "session/list", [author.session_list(5_000 * scale)], "result"
    ),
    "2,000 chunks, then 20,000": lambda author, scale: workload(
        "", 1, UPDATE, list(author.chunks(1, 2_000 * scale))
    ),
    "600 tool calls, then 6,000": lambda author, scale: workload(
        "", 1, UPDATE, list(author.tool_calls(600 * scale))
    ),
}


def memory(job: Job) -> tuple[int, int]:
    """The bytes that a job's results hold, and the most that it held on the way."""
    job.one_pass()
    tracemalloc.start()
    results = job.results()
    gc.collect()
    held, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return held - sys.getsizeof(results), peak


def tenfold(rounds: int) -> Iterator[tuple[str, float, float]]:
    """The factors by which time and peak memory grow when the input grows by ten."""
    for name, make in GROWING.items():
        ours = [Ours(make(Author(1, 0), scale)) for scale in (1, 10)]
        streams = [b"".join(contender.workload.lines) for contender in ours]
        pieces = [[stream[at : at + PIECE] for at in range(0, len(stream), PIECE)] for stream in streams]
        for interface, jobs in {
            "receive, 4 KiB at a time": [Job(it.receiver, cut) for it, cut in zip(ours, pieces, strict=True)],
            "send": [contender.job("send") for contender in ours],
        }.items():
            small, large = race(dict(enumerate(jobs)), rounds).values()
            yield f"{name}: {interface}", large / small, memory(jobs[1])[1] / memory(jobs[0])[1]


def long_stream(total: int, samples: int = 5) -> Iterator[tuple[int, int]]:
    """Live allocations after so many messages, whose sessions, ids, methods and tags never repeat."""
    connection, author = Connection(codec_for(2), side="client"), Author(2, 0)
    updates: list[Any] = [*author.chunks(3, 76), *author.tool_calls(18), {"sessionId": "s", "update": {}}]
    batch = b"".join(workload("", 2, UPDATE, updates).lines).replace(b'Id":"', b'Id":"@@')
    others = [
        {"method": UPDATE, "params": {"sessionId": "@@", "update": {"sessionUpdate": "_@@"}}},
        {"method": "_acme/@@"},
        {"method": "unknown/@@", "id": "@@"},
        {"method": "_acme/@@", "id": "@@"},
        {"result": {}, "id": "@@"},
    ]
    batch += b"".join(line_of({"jsonrpc": "2.0"} | message) for message in others)
    count = 0
    for sample in range(1, samples + 1):
        while count < total * sample // samples:
            count += len(connection.receive(batch.replace(b"@@", b"%d" % count)))
        gc.collect()
        yield count, sys.getallocatedblocks()
