"""Coverage-guided fuzzing of `receive` and `decode` in both versions. Run it with `nox -s fuzz`.

The first argument is the corpus folder, which gets seeds of every method. The rest go to libFuzzer.

libFuzzer works best on small inputs, so a string such as "~123" stands for the bulky value of that seed.
Only under `PYTHONMALLOC=debug` is a write past a buffer sure to be noticed.
"""

import json
import random
import re
import sys
from functools import cache
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["acp_schema"]):
    from bulky import KEYS, bulky
    from hypothesis import HealthCheck, Phase, find, given, settings
    from strategies import values
    from support import chunk, line, update_line

    from acp_schema import Codec, Connection, DecodeError, Invalid, Request, v1, v2
    from acp_schema._codec.codec import routes_of
    from acp_schema._hooks.source import Source

# The hooks are generated, so no import brings them.
_compile = Source.compile
Source.compile = lambda *arguments: atheris.instrument_func(_compile(*arguments))

BUILDS = [
    Codec(types, features=["unstable_protocol_v2", *more], keep_unknown=keep_unknown)
    for more, keep_unknown in ((["unstable"], False), (["unstable"], True), ([], False))
    for types in (v1, v2)
]
ODD_VALUES = [None, True, -1, 1.0, 1e19, 2**64 + 1, "", "\ud83d", "_x", [], {}, [None], {"type": "text"}]
FIRST_FOUND = settings(database=None, derandomize=True, phases=[Phase.generate])
STAND_IN = re.compile(rb'"~(\d{1,9})"')
FREE_KEYS = ["_meta", "_meta", "rawInput", "rawOutput", "data", "unknown"]


def expand(stand_in):
    choose = random.Random(int(stand_in[1]))
    size = choose.choices([4_000, 30_000, 250_000, 2_000_000], [600, 300, 20, 1])[0]
    return json.dumps(bulky(choose, size), separators=(",", ":")).encode()


@cache
def request_of(codec, method):
    """A request of this method with id 0, if the build has one."""
    if method.result and routes_of(codec).build.has_method(method):
        params = find(
            values(codec, getattr(codec.types, method.params)), lambda _: True, settings=FIRST_FOUND
        )
        return Request(0, method.name, params)
    return None


def unpack(data):
    """The first two bytes choose a build and a method. The method's request is pending, with id 0."""
    codec = BUILDS[data[0] % len(BUILDS)]
    method = codec.types.METHODS[data[1] % len(codec.types.METHODS)]
    stream, stand_ins = STAND_IN.subn(expand, data[2:], count=2)
    return codec, method, stream, 2**25 if stand_ins else 3000


def connect(codec, method, side, limit, **options):
    connection = Connection(codec, side=side, max_line_bytes=limit, **options)
    if request := request_of(codec, method):
        connection.send(request)
    return connection


def check_stream(codec, method, stream, limit):
    side = "client" if method.side in ("client", "proxy") else "agent"
    whole = connect(codec, method, side, limit)
    in_pieces = connect(codec, method, side, limit, on_recovery=str)
    step = 1 + len(stream) % 97 + len(stream) // 100
    pieces = [stream[start : start + step] for start in range(0, len(stream), step)]
    messages = (whole.receive(stream) if stream else []) + whole.receive(b"")
    assert [message for piece in [*pieces, b""] for message in in_pieces.receive(piece)] == messages
    for message in messages:
        if isinstance(message, Invalid):
            assert len(message.reply or b"") < 2000
            assert str(message.error).isprintable()
        else:
            written = Connection(codec, side=side).send(message)
            assert json.loads(written)["jsonrpc"] == "2.0"
            if len(written) < limit and (isinstance(message, Request) or not hasattr(message, "id")):
                assert connect(codec, method, side, limit).receive(written) == [message]
    assert len(whole.receive(line(method="_acme/next"))) == 1


def check_payload(codec, method, text):
    if not routes_of(codec).build.has_method(method):
        return
    for name in filter(None, (method.params, method.result)):
        kind = getattr(codec.types, name)
        try:
            value = codec.decode(text, kind)
        except DecodeError:
            continue
        assert codec.decode(codec.encode(value, kind), kind) == value


def test_one_input(data):
    if len(data) >= 2:
        codec, method, stream, limit = unpack(data)
        check_stream(codec, method, stream, limit)
        check_payload(codec, method, stream)


def mutate(data, max_size, seed):
    """Half of the time, change the JSON and not the bytes, so as to get past the parser."""
    choose, lines = random.Random(seed), data[2:].split(b"\n")
    index = choose.randrange(len(lines))
    try:
        parent, step = [json.loads(lines[index])], 0
    except (ValueError, RecursionError):
        parent = None
    if parent is None or choose.random() < 0.5:
        return atheris.Mutate(data, max_size)
    root = parent
    while isinstance(parent[step], dict | list) and parent[step] and choose.random() < 0.85:
        parent = parent[step]
        step = choose.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    stand_in, luck = f"~{choose.randrange(10**9)}", choose.random()
    if isinstance(parent, dict) and luck < 0.2:
        del parent[step]
    elif isinstance(parent, dict) and luck < 0.35:
        parent[choose.choice(FREE_KEYS)] = {choose.choice(KEYS): stand_in}
    elif luck < 0.45:
        parent[step] = stand_in
    else:
        parent[step] = choose.choice(ODD_VALUES)
    lines[index] = json.dumps(root[0], separators=(",", ":")).encode()
    return (data[:2] + b"\n".join(lines))[:max_size]


def seeds(codec, method):
    found = [update_line(chunk("t", _meta={"a": 1})) * 5] if method.name == "session/update" else []

    def collect(key, name, **envelope):
        @settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
        @given(values(codec, getattr(codec.types, name)))
        def add(value):
            found.extend([codec.encode(value), line(**envelope, **{key: codec.unstructure(value)})])

        add()

    collect("params", method.params, method=method.name, **({"id": 0} if method.result else {}))
    if method.result:
        collect("result", method.result, id=0)
    others = [
        line(method="_acme/a", params=["~1"]),
        line(id=0, error={"code": 1, "message": "", "data": "~2"}),
    ]
    return found + others


def main():
    corpus = Path(sys.argv[1])
    if not corpus.exists():
        corpus.mkdir(parents=True)
        for build, codec in enumerate(BUILDS[:2]):
            for number, method in enumerate(codec.types.METHODS):
                for index, seed in enumerate(seeds(codec, method)):
                    (corpus / f"seed-{build}-{number}-{index}").write_bytes(bytes([build, number]) + seed)
    atheris.Setup(
        [*sys.argv, "-max_len=4096", f"-artifact_prefix={corpus}-"], test_one_input, custom_mutator=mutate
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
