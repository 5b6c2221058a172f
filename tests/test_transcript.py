"""Folding updates into a transcript."""

import copy

import pytest
from support import run_python

from acp_schema import Codec, Transcript, UsageError, v1, v2

both = pytest.mark.parametrize("types", [v1, v2])


def fold(types, *updates):
    codec, transcript = Codec(types, features=["unstable", "unstable_protocol_v2"]), Transcript()
    typed = [codec.structure(it, types.SessionUpdate) for it in updates]
    before = copy.deepcopy(typed)
    for it in typed:
        transcript.apply(it)
    assert typed == before
    return transcript


def update(kind, **fields):
    return {"sessionUpdate": kind, **fields}


def text(value, **others):
    return {"type": "text", "text": value, **others}


def say(value, id="m", kind="agent_message_chunk", **others):
    return update(kind, content=text(value, **others), messageId=id)


def call(**fields):
    return update("tool_call_update", toolCallId="t", **fields)


@both
def test_chunks_join_by_role_and_id_and_keep_their_first_place(types):
    transcript = fold(types, say("a"), call(), say("x", kind="agent_thought_chunk"), say("b"), say("c", "n"))
    first, thought, last = transcript.messages

    assert [(it.role, it.text) for it in transcript.messages] == [
        ("agent", "ab"),
        ("thought", "x"),
        ("agent", "c"),
    ]
    assert transcript.timeline == [first, transcript.tool_calls["t"], thought, last]


def test_chunks_without_an_id_join_only_when_adjacent():
    transcript = fold(v1, say("a", None), say("b", None), call(), say("c", None))

    assert [it.text for it in transcript.messages] == ["ab", "c"]


@both
def test_only_plain_text_is_merged_into_one_block(types):
    (message,) = fold(types, say("a"), say("b"), say("c", _meta={"k": 1}), say("d"), say("e")).messages

    assert message.text == "abcde"
    assert [(it.text, it.meta) for it in message.content] == [("ab", None), ("c", {"k": 1}), ("de", None)]


def test_the_text_can_be_read_after_each_chunk():
    transcript, seen = Transcript(), []
    for token in "abc":
        transcript.apply(v1.AgentMessageChunk(v1.TextContent(token)))
        seen.append(transcript.messages[-1].text)

    assert seen == ["a", "ab", "abc"]


@pytest.mark.parametrize(
    ("fields", "expected"), [({}, "ac"), ({"content": None}, "c"), ({"content": [text("b")]}, "bc")]
)
def test_a_whole_message_patches_its_chunks(fields, expected):
    assert (
        fold(v2, say("a"), update("agent_message", messageId="m", **fields), say("c")).messages[0].text
        == expected
    )


@pytest.mark.parametrize(
    ("types", "expected"), [(v1, ("Read", "failed", {"a": 1})), (v2, (None, "pending", {}))]
)
def test_null_keeps_a_tool_calls_field_in_v1_and_resets_it_in_v2(types, expected):
    first = call(title="Read", status="failed", _meta={"a": 1})
    record = fold(types, first, call(title=None, status=None, _meta=None)).tool_calls["t"]

    assert (record.title, record.status, record.meta) == expected


@pytest.mark.parametrize(("types", "expected"), [(v1, {"a": None, "c": 3}), (v2, {"b": 2, "c": 3})])
def test_meta_is_replaced_in_v1_and_merged_in_v2(types, expected):
    transcript = fold(types, call(_meta={"a": 1, "b": 2}), call(_meta={"a": None, "c": 3}))

    assert transcript.tool_calls["t"].meta == expected


def test_a_tool_calls_chunk_appends_to_its_list():
    item = {"type": "content", "content": text("a")}
    transcript = fold(
        v2, call(content=[item]), update("tool_call_content_chunk", toolCallId="t", content=item)
    )

    assert len(transcript.tool_calls["t"].content) == 2


def test_a_terminal_joins_a_split_character_and_sets_bad_base64_aside():
    chunks = [
        update("terminal_output_chunk", terminalId="t", data=data) for data in ("eA==", "ww==", "!", "qQ==")
    ]
    transcript = fold(
        v2, chunks[0], update("terminal_update", terminalId="t", output={"data": "YQ=="}), *chunks[1:]
    )

    assert transcript.terminals["t"].text == "aé"
    assert [it.data for it in transcript.unknown] == ["!"]


@both
def test_plans_are_replaced_and_removed_by_id(types):
    plans = [
        update("plan_update", plan={"type": "markdown", "planId": id, "content": body})
        for id, body in ("a1", "b2", "a3")
    ]
    transcript = fold(types, *plans, update("plan_removed", planId="b"))

    assert {id: plan.markdown for id, plan in transcript.plans.items()} == {"a": "3"}


@both
def test_session_info_is_a_patch(types):
    titled = update("session_info_update", title="T")

    assert fold(types, titled, update("session_info_update")).title == "T"
    assert fold(types, titled, update("session_info_update", title=None)).title is None


def test_v2_patches_usage_and_compactions_and_keeps_what_it_does_not_know():
    transcript = fold(
        v2,
        update("usage_update", used=1, size=9),
        update("usage_update", used=2),
        update("compaction_update", compactionId="c", status="failed", summary=[text("a")]),
        update("compaction_summary_chunk", compactionId="c", content=text("b")),
        update("compaction_update", compactionId="c", status=None),
        update("state_update", state="running", background=[]),
        update("state_update", state="idle", stopReason="end_turn"),
        update("_acme"),
    )

    assert (transcript.usage.used, transcript.usage.size) == (2, 9)
    assert (transcript.compactions["c"].status, transcript.compactions["c"].text) == ("in_progress", "ab")
    assert (transcript.state, transcript.stop_reason, transcript.background) == ("idle", "end_turn", None)
    assert [it.session_update for it in transcript.unknown] == ["_acme"]


def test_what_is_not_an_update_is_refused():
    with pytest.raises(UsageError, match="expected a session update"):
        Transcript().apply(v1.TextContent("a"))


def test_nothing_is_loaded_before_it_is_needed():
    program = """
import sys, acp_schema as acp
assert not [name for name in sys.modules if "_transcript" in name or name.endswith(".updates")]
acp.Transcript().apply(acp.v1.ToolCall(tool_call_id="t", title="T"))
assert acp.MessageRecord and "acp_schema.v2" not in sys.modules
"""
    assert run_python("-c", program).stderr == b""


def test_v1s_commands_settings_mode_and_plan_are_replaced_and_its_cost_is_kept():
    command, cost = v1.AvailableCommand(name="n", description="d"), v1.Cost(amount=1, currency="USD")
    setting = v1.SessionConfigBoolean(id="i", name="n", current_value=True)
    step, transcript = v1.PlanEntry(content="c", priority="low", status="pending"), Transcript()
    for count in (2, 1):
        transcript.apply(v1.AvailableCommandsUpdate(available_commands=[command] * count))
        transcript.apply(v1.ConfigOptionUpdate(config_options=[setting] * count))
        transcript.apply(v1.CurrentModeUpdate(current_mode_id=f"mode {count}"))
        transcript.apply(v1.Plan(entries=[step] * count))
        transcript.apply(v1.UsageUpdate(used=count, size=9, cost=cost if count == 2 else None))

    assert (transcript.commands, transcript.config_options, transcript.mode) == (
        [command],
        [setting],
        "mode 1",
    )
    assert (transcript.plans[None].entries, transcript.usage.used, transcript.usage.cost) == ([step], 1, cost)
