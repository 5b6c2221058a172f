"""Coverage-guided fuzzing of `receive` and `decode` in both versions. Run it with `nox -s fuzz`.

The first argument is the corpus folder, which gets seeds of every method. The rest go to libFuzzer.
"""

import json
import random
import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["acp_schema"]):
    from hypothesis import HealthCheck, given, settings
    from strategies import values
    from support import chunk, line, update_line

    from acp_schema import Codec, Connection, DecodeError, Invalid, Request, v1, v2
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


def unpack(data):
    """The first two bytes choose a build and a method. The method's request is pending, with id 0."""
    codec = BUILDS[data[0] % len(BUILDS)]
    method = codec.types.METHODS[data[1] % len(codec.types.METHODS)]
    return codec, method, data[2:]


def connect(codec, method, side, **options):
    connection = Connection(codec, side=side, max_line_bytes=3000, **options)
    if route := codec._routes.find(method.name, True):
        connection._pending[0] = (method.name, route)
    return connection


def check_stream(codec, method, stream):
    side = "client" if method.side in ("client", "proxy") else "agent"
    whole, in_pieces = connect(codec, method, side), connect(codec, method, side, on_recovery=str)
    step = 1 + len(stream) % 97
    pieces = [stream[start : start + step] for start in range(0, len(stream), step)]
    messages = (whole.receive(stream) if stream else []) + whole.receive(b"")
    assert [message for piece in [*pieces, b""] for message in in_pieces.receive(piece)] == messages
    for message in messages:
        if isinstance(message, Invalid):
            assert len(message.reply or b"") < 2000
            assert str(message.error).isprintable()
        else:
            written = Connection(codec, side=side).send(message)
            if len(written) < 3000 and (isinstance(message, Request) or not hasattr(message, "id")):
                assert connect(codec, method, side).receive(written) == [message]
    assert len(whole.receive(line(method="_acme/next"))) == 1


def check_payload(codec, method, text):
    for name in filter(None, (method.params, method.result)) if codec._routes.has(method) else ():
        kind = getattr(codec.types, name)
        try:
            value = codec.decode(text, kind)
        except DecodeError:
            continue
        assert codec.decode(codec.encode(value, kind), kind) == value


def test_one_input(data):
    if len(data) >= 2:
        codec, method, stream = unpack(data)
        check_stream(codec, method, stream)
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
    if isinstance(parent, dict) and choose.random() < 0.2:
        del parent[step]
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
    return found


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
