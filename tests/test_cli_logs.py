"""`acp-schema check` on the forms in which people keep logs."""

import gzip
import json
import tracemalloc
from types import SimpleNamespace

import pytest
from support import chunk, line, run_python, update_line

from acp_schema._cli import source
from acp_schema._cli.main import main


def text(**members):
    return line(**members).decode().strip()


ASK = text(id=7, method="session/prompt", params={"sessionId": "s", "prompt": []})
SAY = update_line(chunk('a "}], \\ \u00e9')).decode().strip()
BAD = update_line(chunk(5)).decode().strip()
END = text(id=7, result={"stopReason": "end_turn"})
FAULT = "fault $.params.update.content.text expected a string, found the number 5"


def each(template, quote=False):
    return lambda messages: "".join(template % (json.dumps(it) if quote else it) + "\n" for it in messages)


def listed(around, form):
    return lambda messages: around % ",\n".join(form(messages).splitlines())


FORMS = {
    "bare": (each("%s"), "bare lines"),
    "wrapped": (each('{"at": 1, "method": "log", "frame": %s, "more": [1]}'), "wrapped messages"),
    "nested": (each('{"event": {"result": %s}}'), "wrapped messages"),
    "quoted": (each('{"at": 1, "text": %s}', quote=True), "quoted messages"),
    "strings": (each("%s", quote=True), "quoted messages"),
    "time": (each("[2031-05-06 07:08:09.123] %s"), "prefixed messages"),
    "arrow": (each("<-- %s"), "prefixed messages"),
    "span": (each("0.25 link{id=1}: recv %s"), "prefixed messages"),
    "prefixed wrapper": (each('07:08 {"frame": %s}'), "prefixed messages"),
    "list": (listed("[%s]", each("%s")), "a JSON document of bare messages"),
    "export": (
        listed('{"argv": ["a", "b"], "log": {"items": [%s]}}', each('{"text": %s}', quote=True)),
        "a JSON document of quoted messages",
    ),
    "sessions": (
        listed('{"sessions": [{"id": 1, "name": "n", "items": [%s]}]}', each('{"frame": %s}')),
        "a JSON document of wrapped messages",
    ),
    "list of prefixed": (
        lambda messages: listed("[%s]", each("%s", quote=True))([f"tx {it}" for it in messages]),
        "a JSON document of prefixed messages",
    ),
}
every_form = pytest.mark.parametrize("form", [form for form, _ in FORMS.values()], ids=list(FORMS))


@pytest.fixture
def check(tmp_path, capsys):
    def run(content):
        (tmp_path / "log").write_bytes(content.encode())
        status = main(["check", "--json", "--features", "", str(tmp_path / "log")])
        output = json.loads(capsys.readouterr().out)
        findings = ["{line} {kind} {path} {cause}".format(**finding) for finding in output["findings"]]
        places = [" ".join(finding.split()[:2]) for finding in findings]
        return SimpleNamespace(status=status, findings=findings, places=places, **output["summary"])

    return run


@pytest.mark.parametrize(("form", "name"), FORMS.values(), ids=list(FORMS))
@pytest.mark.parametrize("piece", [5, 2**16])
def test_every_form_gives_the_same_findings(check, monkeypatch, form, name, piece):
    monkeypatch.setattr(source, "_PIECE", piece)
    result = check("\ufeff" + form([ASK, SAY, BAD, END]).replace("\n", "\r\n"))

    assert (result.status, result.findings) == (1, [f"3 {FAULT}"])
    assert (result.messages, result.skipped, result.forms) == (4, 0, [name])


@every_form
def test_long_integers_and_lone_surrogates_stay_exact(check, form):
    messages = [
        text(id="\ud800", method="_x"),
        text(id="\udc80", result={}),
        text(id="\ud800", result={}),
        text(id=2**63 - 1, method="_x", params={"too large for a double": 10**400}),
        text(id=2**63 - 2, result={}),
        text(id=2**63 - 1, result={}),
    ]

    assert check(form(messages)).findings == [
        f"{number} note $.id this answers no request in the stream" for number in (2, 5)
    ]


@every_form
def test_a_message_that_has_lost_its_jsonrpc_is_a_fault(check, form):
    result = check(form(['{"method": "session/cancel", "params": {}}', SAY]))

    assert (result.places, result.skipped) == (["1 fault"], 0)


@pytest.mark.parametrize("name", ["wrapped", "quoted", "strings", "time", "arrow", "export"])
@pytest.mark.parametrize("broken", [SAY[:-1], SAY[:40], SAY[:5], SAY + "}", SAY.replace(":", "=", 1)])
def test_a_message_that_is_not_json_is_a_fault(check, name, broken):
    result = check(FORMS[name][0]([SAY, broken, SAY]))

    assert (result.places, result.skipped) == (["2 fault"], 0)


@pytest.mark.parametrize("form", [each("07:08:09 RECV %s"), each('{"dir": "in", "text": %s}', quote=True)])
def test_whatever_a_log_says_was_sent_must_be_a_message(check, form):
    assert check(form(["Starting up", SAY, '{"level": 1}'])).places == ["1 fault", "3 fault"]


@pytest.mark.parametrize(
    ("template", "others"),
    [
        ("07:08 send %s", [f"# {BAD}", "07:08 ready", '07:08 run in {"cwd": "/"}', f"07:08 stderr {BAD}"]),
        ("07:08 %s", ["07:08 options {a: 1}", "-----"]),
        ('{"msg": %s}', ['{"msg": "ready"}', '{"id": 1, "exit": 0}', '{"dir": "in", "msg": null}']),
        ('{"msg": %s}', [f'{{"stream": "stderr", "msg": {BAD}}}']),
    ],
)
def test_records_with_no_message_are_skipped_and_counted(check, template, others):
    result = check("\n".join([*others, "", template % SAY, *others]))

    assert (result.findings, result.messages, result.skipped) == ([], 1, 2 * len(others))


def test_a_message_that_is_kept_twice_in_a_record_counts_once(check):
    result = check(f'{{"raw": {json.dumps(SAY)}, "parsed": {SAY}}}\n{{"ask": {ASK}, "answer": {END}}}')

    assert (result.findings, result.messages) == ([], 3)


@pytest.mark.parametrize(
    "stray",
    ["Welcome!", "# motd", "[", "{", "[warn] x", '{"level": 1}', f"07:08 got {SAY}", f"[{SAY}]", SAY[:-2]],
)
def test_bare_lines_stay_bare_behind_stray_ones(check, stray):
    result = check("\n".join([stray, stray, SAY, SAY, stray]))

    assert (result.places, result.forms) == (["1 fault", "2 fault", "5 fault"], ["bare lines"])


def test_a_prefix_with_neither_time_nor_direction_is_a_fault(check):
    assert check(each("DEBUG: %s")([SAY, SAY])).places == ["1 fault", "2 fault"]


def test_a_finding_in_an_indented_document_is_on_the_line_where_its_message_starts(check):
    records = [{"at": 1}, {"at": 2, "frame": json.loads(SAY)}, {"at": 3, "last": json.loads(BAD)}]
    document = json.dumps({"records": records}, indent=2)
    start = document.splitlines().index('      "last": {') + 1
    result = check(document)

    assert result.findings == [f"{start} {FAULT}"]
    assert result.skipped == 1


def test_a_document_may_have_comments_and_a_fence(check):
    assert check(f"```json\n// From Monday\n[\n  # [1]\n  {BAD}\n]\n```\n").findings == [f"5 {FAULT}"]


def test_a_log_that_starts_within_a_record_keeps_its_form(check):
    result = check(each('{"at": "noon", "frame": %s}')([SAY] * 9)[8:])

    assert (result.places, result.forms) == (["1 fault"], ["wrapped messages"])


def test_a_document_on_one_line_is_read(check):
    assert check(f'{{"items":[{SAY},{BAD}]}}').findings == [f"1 {FAULT}"]


@pytest.mark.parametrize(("end", "cause"), [("", "is not closed"), (f"]\n{SAY}", "has ended")])
def test_a_broken_document_is_checked_up_to_the_break(check, end, cause):
    first, last = check(f"[\n{SAY},\n{BAD}\n{end}").findings

    assert first == f"3 {FAULT}"
    assert f"fault $ the JSON document {cause}" in last


@pytest.mark.parametrize(
    ("template", "client", "agent"),
    [
        ('{"from": "%s", "msg": %s}', "client", "agent"),
        ('{"to": "%s", "msg": %s}', "agent", "client"),
        ('{"direction": "%s", "msg": %s}', "editor-to-agent", "agent-to-editor"),
        ("07:08 %s %s", "C->A", "C<-A"),
    ],
)
def test_named_senders_pair_answers_and_show_a_call_from_the_wrong_side(check, template, client, agent):
    records = [(client, ASK), (agent, text(id=7, method="_x")), (client, END), (client, SAY)]

    assert check("\n".join(template % record for record in records)).findings == [
        "4 fault $.method the client sent 'session/update', which only the agent may send",
        "1 note $.id the client's request 'session/prompt' is not answered",
    ]


@pytest.mark.parametrize("way", ["in", "out"])
def test_in_and_out_name_no_sender(check, way):
    assert check(each(f'{{"dir": "{way}", "msg": %s}}')([ASK, SAY, END])).findings == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"\xef\xbb\xbf\r\n \n", "it is empty"),
        (f"{SAY}\n{SAY}\n".encode("utf-16"), "it is not UTF-8 text"),
        (f"{ASK}\n{END}\n".encode("utf-16-le"), "it is not UTF-8 text"),
        (gzip.compress(f"{SAY}\n".encode() * 9, mtime=0), "it is not UTF-8 text"),
        (b"\n\x1bcommand not found\n", r"it holds no JSON-RPC message; line 2 is '\x1bcommand not found'"),
        (b"[]", "it holds no JSON-RPC message"),
    ],
)
def test_a_file_with_no_message_gets_one_line(tmp_path, capsys, content, cause):
    (tmp_path / "log").write_bytes(content)

    assert main(["check", str(tmp_path / "log")]) == 2
    [said] = "".join(capsys.readouterr()).splitlines()
    assert f"log: {cause}" in said


def test_the_summary_names_the_form_of_a_piped_log():
    log = "# note\n" * 20_000 + each("> %s")([SAY] * 99 + [BAD])
    result = run_python("-m", "acp_schema", "check", "-", input=log.encode())

    assert result.stdout.decode().splitlines() == [
        "<stdin>:20100: fault: $.params.update.content.text: expected a string, found the number 5",
        "1 fault and 0 notes in 100 messages, 1 file; read as prefixed messages; "
        "skipped 20,000 records with no message",
    ]


@pytest.mark.parametrize("name", ["wrapped", "export"])
def test_memory_does_not_grow_with_the_log(tmp_path, name):
    def peak(count):
        messages = [update_line(chunk("x" * 5000)).decode().strip()] * count
        (tmp_path / "log").write_text(FORMS[name][0](messages).replace(",\n", ","))
        tracemalloc.start()
        assert main(["check", str(tmp_path / "log")]) == 0
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    assert peak(100) * 1.5 > peak(1000)
