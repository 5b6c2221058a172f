"""The build under test, and shorthands for writing messages."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager
from functools import cache

import pytest

from acp_schema import Codec, DecodeError, v1, v2

PROMPT = "unstable_session_system_prompt"
FORK = "unstable_session_fork"
PROTOCOL_V2 = "unstable_protocol_v2"

V1 = Codec(v1)
FEATURES = V1.features
V2 = Codec(v2) if PROTOCOL_V2 in FEATURES else None
CODECS = [V1, V2] if V2 else [V1]


def needs(*flags):
    return pytest.mark.skipif(not FEATURES.issuperset(flags), reason=f"needs {flags}")


def lacks(flag):
    return pytest.mark.skipif(flag in FEATURES, reason=f"needs a build without {flag}")


@cache
def keeping(codec, keep_unknown=True):
    """The same build, with `keep_unknown`."""
    return Codec(codec.types, keep_unknown=True) if keep_unknown else codec


def line(**members):
    return json.dumps({"jsonrpc": "2.0", **members}, separators=(",", ":")).encode() + b"\n"


def update_line(update, session="s"):
    return line(method="session/update", params={"sessionId": session, "update": update})


def chunk(text, **others):
    content = {"type": "text", "text": text}
    return {"sessionUpdate": "agent_message_chunk", "messageId": "m", "content": content, **others}


def notification_class(types):
    return v1.SessionNotification if types is v1 else v2.UpdateSessionNotification


def read(codec, plain, kind, on_recovery=None):
    return codec.decode(json.dumps(plain), kind, on_recovery)


def written(codec, value, as_type=None):
    return json.loads(codec.encode(value, as_type))


def nested(depth, opening="[", core="[]", closing="]"):
    return json.loads(opening * (depth - 1) + core + closing * (depth - 1))


@contextmanager
def refused(path, error=DecodeError, match=None):
    with pytest.raises(error, match=match) as caught:
        yield caught
    assert caught.value.path == path


def run_python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *arguments], capture_output=True, timeout=300, check=False, **options
    )


@contextmanager
def started(command, **options):
    """A process, on pipes unless `options` say otherwise. It is killed if it hangs, and on leaving."""
    with subprocess.Popen(
        command, **{"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | options
    ) as process:
        watchdog = threading.Timer(60, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()
