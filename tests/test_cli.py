"""The `acp-schema` command."""

import contextlib
import json
import os
import sys
import tracemalloc

import pytest
from support import FORK, PROMPT, chunk, line, run_python, update_line

import acp_schema
from acp_schema import Codec, v2
from acp_schema._cli import ledger, progress
from acp_schema._cli.main import main

PROMPTING = line(id=0, method="session/prompt", params={"sessionId": "s", "prompt": []})
WRITING = line(id=0, method="fs/write_text_file", params={"sessionId": "s", "path": "/a", "content": ""})
ENDED = line(id=0, result={"stopReason": "end_turn"})
INFO = {"name": "n", "version": "1"}
V2_OFFER = line(id=9, method="initialize", params={"protocolVersion": 2, "info": INFO})
V2_ANSWER = line(id=9, result={"protocolVersion": 2, "info": INFO})
V2_ONLY = update_line({"sessionUpdate": "state_update", "state": "idle"})


@pytest.fixture
def check(tmp_path, capsys):
    """Gives the exit status, and each finding as one string."""

    def run(stream, *options, features=""):
        (tmp_path / "stream").write_bytes(stream)
        status = main(["check", "--json", "--features", features, *options, str(tmp_path / "stream")])
        findings = json.loads(capsys.readouterr().out)["findings"]
        return status, ["{line} {kind} {path} {cause}".format(**finding) for finding in findings]

    return run


def test_a_fault_is_one_line_and_a_summary_follows():
    stream = update_line(chunk("t")) + b"\r\n" + update_line(chunk(None))
    result = run_python("-m", "acp_schema", "check", "-", input=stream)

    assert result.returncode == 1
    assert result.stdout.decode().splitlines() == [
        "<stdin>:3: fault: $.params.update.content.text: expected a string, found null",
        "1 fault and 0 notes in 2 messages, 1 file",
    ]


def test_an_untidy_file_is_clean(check):
    assert check(b"\xef\xbb\xbf" + PROMPTING.replace(b"\n", b"\r\n\r\n") + ENDED.strip()) == (0, [])


def test_a_result_is_checked_against_its_request(check):
    status, [fault] = check(PROMPTING + line(id=0, result={"stopReason": "error"}))

    assert status == 1
    assert fault.startswith("2 fault $.result.stopReason expected one of")


@pytest.mark.parametrize("other", [WRITING, line(id=0, method="_acme/x")])
def test_where_both_sides_use_an_id_the_result_that_fits_decides(check, other):
    assert check(PROMPTING + other + line(id=0, result={}) + ENDED) == (0, [])
    assert check(PROMPTING + other + ENDED + line(id=0, result={})) == (0, [])
    assert check(other + PROMPTING + line(id=0, result={}) + ENDED) == (0, [])


def test_notes_do_not_fail_the_run(check):
    handshake = line(id=5, method="initialize", params={"protocolVersion": 1})
    handshake += line(id=5, result={"protocolVersion": 1})
    stream = update_line(chunk("t", _meta=1)) + ENDED + PROMPTING + handshake * 2

    assert check(stream) == (
        0,
        [
            "1 note $.params.update._meta defaulted: expected an object, found the number 1",
            "2 note $.id this answers no request in the stream",
            "6 note $.method initialize is repeated; the first is on line 4",
            "3 note $.id the client's request 'session/prompt' is not answered",
        ],
    )


def test_a_gated_item_gets_a_note_that_names_its_flag(check):
    params = {"sessionId": "s", "cwd": "/", "systemPrompt": {"mode": "append", "content": []}}
    stream = line(id=0, method="session/fork", params=params) + line(id=0, error={"code": 1, "message": "m"})

    assert check(stream) == (
        0,
        [
            f"1 note $.params ForkSessionRequest needs the feature {FORK}",
            f"1 note $.params.systemPrompt this field needs the feature {PROMPT}",
        ],
    )
    assert check(stream, features="unstable") == (0, [])


def test_a_malformed_gated_field_is_a_fault_only_in_a_build_that_reads_it(check):
    stream = line(id=0, method="session/new", params={"cwd": "/", "mcpServers": [], "systemPrompt": "text"})
    stream += line(id=0, result={"sessionId": "s"})
    cause = "expected an object, found the string 'text'"

    assert check(stream) == (0, [f"1 note $.params.systemPrompt with the feature {PROMPT}, a fault: {cause}"])
    assert check(stream, features=PROMPT) == (1, [f"1 fault $.params.systemPrompt {cause}"])


@pytest.mark.parametrize(
    ("start", "options", "status"),
    [
        (b"", [], 1),
        (b"", ["--protocol", "2"], 0),
        (V2_OFFER + V2_ANSWER, [], 0),
        (V2_ANSWER, [], 0),
        (V2_OFFER + line(id=9, result={"protocolVersion": 1}), [], 1),
        (V2_OFFER + line(id=9, error={"code": 1, "message": "m"}), [], 1),
    ],
)
def test_the_version_comes_from_initialize(check, start, options, status):
    assert check(start + V2_ONLY, *options)[0] == status


@pytest.mark.parametrize("result", [None, 1, {}])
def test_an_answer_may_outlive_the_version_of_its_request(check, result):
    stream = WRITING + V2_OFFER + V2_ANSWER + line(id=0, result=result)

    assert check(stream, features="unstable_protocol_v2") == (0, [])


@pytest.mark.parametrize(
    ("stream", "cause"),
    [("stdin", "read <stdin>: it is closed"), ("stdout", "write: standard output is closed")],
)
def test_a_closed_standard_stream_is_named(capsys, monkeypatch, stream, cause):
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)
        assert main(["check", "-"]) == 2

    assert capsys.readouterr().err == f"acp-schema: cannot {cause}\n"


def test_bad_lines_are_escaped_and_do_not_end_the_check(check):
    stream = b"\x1b[31mhello\n" + b"x" * (33 * 2**20) + b"\n" + line(id=1, method="\x1b[2J") + b"\xff"
    status, findings = check(stream)

    assert status == 1
    assert [finding[:7] for finding in findings] == ["1 fault", "2 fault", "3 fault", "4 fault", "3 note "]
    assert "".join(findings).isprintable()


def test_memory_does_not_grow_with_unanswered_requests(tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "MOST_IDS", 50)

    def peak(count):
        (tmp_path / "stream").write_bytes(b"".join(line(id=id, method="_acme/x") for id in range(count)))
        with open(os.devnull, "w") as null, contextlib.redirect_stdout(null):
            tracemalloc.start()
            main(["check", str(tmp_path / "stream")])
            size = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return size

    assert peak(1000) * 1.5 > peak(10_000)


@pytest.mark.parametrize("is_terminal", [True, False])
def test_only_a_terminal_gets_a_progress_bar(tmp_path, capsys, monkeypatch, is_terminal):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(progress, "_PATIENCE", 0)
    (tmp_path / "stream").write_bytes(update_line(chunk("t")) * 5000)

    main(["check", str(tmp_path / "stream")])

    assert ("[#" in capsys.readouterr().err) == is_terminal


def test_an_unreadable_file_is_named_and_the_others_are_checked(tmp_path, capsys):
    (tmp_path / "stream").write_bytes(b"42\n" + ENDED)

    assert main(["check", str(tmp_path / "missing"), str(tmp_path), str(tmp_path / "stream")]) == 2
    output = capsys.readouterr()
    assert "missing: No such file" in output.err
    assert "stream:1: fault" in output.out


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["check"],
        ["record", "--output", "log", "--"],
        ["record", "--", "agent"],
        ["schema", "--protocol", "3"],
        ["--features", "x", "schema"],
    ],
)
def test_misuse_exits_with_2(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)


@pytest.mark.parametrize("arguments", [["--features", FORK, "schema"], ["schema", "--features", FORK]])
def test_schema_prints_the_builds_schema(capsys, arguments):
    assert main([*arguments, "--protocol", "2"]) == 0
    assert (
        json.loads(capsys.readouterr().out)
        == Codec(v2, features=[FORK, "unstable_protocol_v2"]).json_schema()
    )


def test_features_lists_what_each_flag_gates(capsys):
    assert main(["features", "--features", FORK]) == 0
    assert f"{FORK} (on)\n  Branching a session\n  methods: session/fork\n" in capsys.readouterr().out


def test_version(capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["--version"])

    assert capsys.readouterr().out == f"acp-schema {acp_schema.__version__}\n"
