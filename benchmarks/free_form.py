"""Large free-form JSON through `receive` and `send`, against the standard library, in time and memory."""

import gc
import json
import time
import tracemalloc

from report import OURS, Row
from timing import apart, medians

from acp_schema import Codec, Connection, v1

ITEMS = {
    "zeros": b"0",
    "doubles": b"0.5",
    "nulls": b"null",
    "empty arrays": b"[]",
    "240-deep arrays": b"[" * 240 + b"]" * 240,
    "records": b'{"name":"caf\xc3\xa9","id":12345,"tags":["a","b"]}',
    "long integers": b"18446744073709551617",
    "long strings": b'"%b"' % (b"x" * 100_000),
}
START = b'{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":'
LINE = START + b'{"sessionUpdate":"tool_call_update","toolCallId":"c","rawOutput":[%b]}}}\n'


def seconds(work):
    gc.collect()
    start = time.perf_counter()
    _result = work()  # Freed after the clock has stopped.
    return time.perf_counter() - start


def peak(work):
    tracemalloc.start()
    work()
    found = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return found


def measure(item, size, rounds):
    line = LINE % b",".join([item] * (size // (len(item) + 1) + 1))
    client = Connection(Codec(v1, features=[]), side="client")
    [message], plain = client.receive(line), json.loads(line)
    reading = {OURS: lambda: client.receive(line), "json.loads": lambda: json.loads(line)}
    writing = {OURS: lambda: client.send(message), "json.dumps": lambda: json.dumps(plain)}

    def race(works):
        passes = [{name: seconds(work) for name, work in works.items()} for _ in range(rounds)]
        return medians({name: [times[name] for times in passes] for name in works})

    return race(reading), race(writing), peak(reading[OURS]) / peak(reading["json.loads"])


def rows(run):
    for name, item in ITEMS.items():
        size = run.size(4_000_000)
        reading, writing, memory = apart(measure, item, size, run.rounds(3))
        work = f"{size / 1e6:g} MB of {name}"
        yield Row(f"{work}: `receive`, in {memory:.1f} times the memory", reading)
        yield Row(f"{work}: `send`", writing)
