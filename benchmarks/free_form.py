"""Large free-form JSON through `receive` and `send`, against `json.loads`, in time and in peak memory."""

import gc
import json
import time
import tracemalloc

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
    def once():
        gc.collect()
        start = time.perf_counter()
        _result = work()  # Freed after the clock has stopped.
        return time.perf_counter() - start

    return min(once() for _ in range(3))


def peak(work):
    tracemalloc.start()
    work()
    found = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return found


def ratios(line):
    client = Connection(Codec(v1, features=[]), side="client")
    parsing, receiving = seconds(lambda: json.loads(line)), seconds(lambda: client.receive(line))
    memory = peak(lambda: client.receive(line)) / peak(lambda: json.loads(line))
    [message] = client.receive(line)
    return receiving / parsing, memory, seconds(lambda: client.send(message)) / parsing


if __name__ == "__main__":
    print("| Over json.loads | MiB | receive: time | receive: memory | send: time |\n|---|--:|--:|--:|--:|")
    for name, item in ITEMS.items():
        for mebibytes in (1, 8):
            line = LINE % b",".join([item] * (mebibytes * 2**20 // (len(item) + 1) + 1))
            print(f"| {name} | {mebibytes} |", *(f"{ratio:.1f} |" for ratio in ratios(line)))
