"""`acp-schema record`, as a process between a test and a small agent."""

import json
import os
import signal
import subprocess
import sys
import tracemalloc
from datetime import datetime
from pathlib import Path
from threading import Event

import pytest
from support import line, run_python, started

from acp_schema._cli.logbook import Logbook
from acp_schema._cli.main import main

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a shell")

EXAMPLES = Path(__file__).parent.parent / "examples"
CANCEL = line(method="session/cancel", params={"sessionId": "s"})
DEADLINE = 30


@pytest.fixture
def log(tmp_path):
    return tmp_path / "acp.jsonl"


def recorder(log, *agent):
    return ["-m", "acp_schema", "record", "--output", str(log), "--", *agent]


def running(log, *agent):
    return started([sys.executable, *recorder(log, *agent)], bufsize=0)


def records(log):
    return [json.loads(record) for record in log.read_bytes().splitlines()]


def sent_by(sender, log):
    return b"".join(
        record["line"].encode("utf-8", "surrogateescape") + (b"" if "unfinished" in record else b"\n")
        for record in records(log)
        if record["sender"] == sender
    )


def faults(log, capsys):
    main(["check", "--json", str(log)])
    found = json.loads(capsys.readouterr().out)["findings"]
    return [(finding["line"], finding["cause"]) for finding in found if finding["kind"] == "fault"]


@pytest.mark.parametrize("version", ["1", "2"])
def test_the_examples_conversation_checks_clean(log, capsys, version):
    agent = recorder(log, sys.executable, EXAMPLES / "agent.py")
    assert run_python(EXAMPLES / "client.py", "--protocol", version, sys.executable, *agent).returncode == 0

    assert main(["check", "--features", "unstable,unstable_protocol_v2", str(log)]) == 0
    count = len(records(log))
    assert count > 10
    assert capsys.readouterr().out == (
        f"0 faults and 0 notes in {count} messages, 1 file; read as a log of acp-schema record\n"
    )


def test_every_byte_passes_and_is_logged_for_its_owner_alone(log):
    stream = CANCEL + b"\r\n" + bytes(range(256)) + "\u20ac".encode() * 2**20 + b"\n" + b"no end"
    result = run_python(*recorder(log, "cat"), input=stream, umask=0)

    assert (result.returncode, result.stdout) == (0, stream)
    assert sent_by("client", log) == sent_by("agent", log) == stream
    assert datetime.fromisoformat(records(log)[0]["time"]).tzinfo is not None
    assert log.stat().st_mode & 0o777 == 0o600


def test_check_finds_stray_lines_bad_bytes_and_calls_from_the_wrong_side(log, capsys):
    long = line(method="_x", params={"text": "\u20ac" * 2**19})
    stream = b"hello\n" + CANCEL.replace(b'"s"', b'"\xff"') + CANCEL + long + b'{"jsonrpc"'
    (log.parent / "stream").write_bytes(stream)
    run_python(*recorder(log, "cat", log.parent / "stream"), input=b"")

    assert faults(log, capsys) == [
        (1, "invalid JSON at character 0: found 'hello'"),
        (2, r"invalid UTF-8 at byte 66: found '\xff'"),
        (3, "the agent sent 'session/cancel', which only the client may send"),
        (len(records(log)), "invalid JSON at character 10: found the end"),
    ]


def test_part_of_a_line_passes_at_once_and_the_log_survives_a_kill(log):
    with running(log, "cat") as process:
        for part in (b"one\n", b"tw"):
            process.stdin.write(part)
            assert process.stdout.read(100) == part
        assert sent_by("agent", log).startswith(b"one\n")
        while log.read_bytes().count(b"\n") < 4:  # A line that has stalled is written too.
            assert process.poll() is None
            Event().wait(0.05)

    assert process.returncode == -signal.SIGKILL
    assert sent_by("client", log) == sent_by("agent", log) == b"one\ntw"


@pytest.mark.parametrize(
    ("script", "status"),
    [("exit 3", 3), ("kill -KILL $$", 137), ("exec 3<&0; cat <&3 & exit 4", 4)],
    ids=["status", "signal", "descendant"],
)
def test_it_ends_with_the_agent_though_its_input_is_open(log, script, status):
    with running(log, "sh", "-c", f"echo bye; {script}") as process:
        assert process.stdout.read() == b"bye\n"
        assert process.wait() == status


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP"])
def test_signals_reach_the_agent(log, name):
    number = getattr(signal, f"SIG{name}")
    agent = f"import os, signal; signal.signal({number}, lambda *_: os._exit(9)); os.write(1, b'!'); input()"
    before = signal.signal(number, lambda *_: None)  # The tests may have been started with it ignored.
    try:
        with running(log, sys.executable, "-c", agent) as process:
            process.stdout.read(1)
            process.send_signal(number)
            assert process.wait() == 9
    finally:
        signal.signal(number, before)


def test_either_side_sees_the_other_close_its_end(log):
    with running(log, "sh", "-c", "exec >&-; read line") as process:
        assert process.stdout.read() == b""
        assert process.poll() is None
    with running(log, "yes") as process:
        process.stdout.close()
        assert process.wait() == 128 + signal.SIGPIPE


def test_runs_are_kept_apart_and_nothing_is_overwritten(log):
    log.write_text("kept")
    log.with_name("acp.1.jsonl").symlink_to("elsewhere")
    with running(log, "cat") as first:
        first.stdin.write(b"first\n")
        first.stdout.read(100)
        second = run_python(*recorder(log, "cat"), input=b"second\n")

    assert log.read_text() == "kept"
    assert not log.with_name("elsewhere").exists()
    assert sent_by("client", log.with_name("acp.2.jsonl")) == b"first\n"
    assert sent_by("client", log.with_name("acp.3.jsonl")) == b"second\n"
    assert b"acp.3.jsonl" in second.stderr


def test_a_log_that_cannot_grow_ends_in_a_whole_record_and_the_conversation_goes_on(log):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    result = run_python("-B", *recorder(log, "cat"), input=CANCEL * 5000, preexec_fn=limit)

    assert (result.returncode, result.stdout) == (0, CANCEL * 5000)
    assert result.stderr.count(b"going on without a log") == 1
    assert sent_by("client", log) == CANCEL * len(records(log)) != b""


@pytest.mark.parametrize("name", ["missing/log", "folder"])
def test_the_conversation_goes_on_without_a_log(tmp_path, name):
    (tmp_path / "folder").mkdir()
    result = run_python(*recorder(tmp_path / name, "cat"), input=CANCEL)

    assert (result.returncode, result.stdout) == (0, CANCEL)
    assert b"cannot create" in result.stderr
    assert os.listdir(tmp_path) == ["folder"]


def test_an_agent_that_is_not_there_is_named(log):
    result = run_python(*recorder(log, log.with_name("nothing")), input=b"")

    assert result.returncode == 127
    assert b"nothing': No such file" in result.stderr
    assert not log.exists()


def test_closed_standard_streams_do_not_get_into_the_log(log):
    command = [sys.executable, *recorder(log, "sh", "-c", "echo out; echo err >&2; cat")]

    assert subprocess.call(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *command], timeout=DEADLINE) == 0
    assert [record["line"] for record in records(log)] == ["out"]


def test_an_endless_line_takes_bounded_memory(log):
    logbook = Logbook(str(log), print)
    tracemalloc.start()
    for _ in range(600):
        logbook.add("agent", b"x" * 2**16)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    logbook.close()

    assert log.stat().st_size > 600 * 2**16 > 2 * peak


def test_it_starts_without_the_wire_types_or_the_packages_metadata(log):
    imported = run_python("-X", "importtime", *recorder(log, "true"), input=b"").stderr.decode()

    assert "acp_schema._cli.record" in imported
    assert [
        name for name in ("acp_schema.v1", "acp_schema.v2", "importlib.metadata") if name in imported
    ] == []
