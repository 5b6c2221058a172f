"""How time and memory grow with the input, and what a long stream leaves behind."""

import gc
import sys
import tracemalloc
from collections.abc import Callable
from operator import methodcaller
from typing import Any

from contenders import Orjson, Ours, codec_for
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


def held_by(contender: type, workload: Workload) -> int:
    return memory(contender(workload).job("receive 64K"))[0]


def tenfold(name: str, rounds: int) -> list[tuple[str, float, float, float]]:
    """The factors by which our time, orjson's time and our peak memory grow when the input grows by ten."""
    sizes = [GROWING[name](Author(1, 0), scale) for scale in (1, 10)]
    rows = []
    for interface, job_of in (
        ("receive, 4 KiB at a time", methodcaller("in_pieces", PIECE)),
        ("send", methodcaller("job", "send")),
    ):
        jobs = [job_of(kind(size)) for kind in (Ours, Orjson) for size in sizes]
        small, large, small_floor, large_floor = race(dict(enumerate(jobs)), rounds).values()
        peaks = memory(jobs[1])[1] / memory(jobs[0])[1]
        rows.append((f"{name}: {interface}", large / small, large_floor / small_floor, peaks))
    return rows


def long_stream(total: int, samples: int = 5) -> list[tuple[int, int]]:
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
    count, rows = 0, []
    for sample in range(1, samples + 1):
        while count < total * sample // samples:
            count += len(connection.receive(batch.replace(b"@@", b"%d" % count)))
        gc.collect()
        rows.append((count, sys.getallocatedblocks()))
    return rows
