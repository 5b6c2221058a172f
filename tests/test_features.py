"""Feature flags: what a build has, and what it leaves out."""

import json
import os
import re
from pathlib import Path

import pytest
from strategies import classes_of
from support import FEATURES, FORK, PROMPT, PROTOCOL_V2, V1, lacks, line, needs, read, refused, written

from acp_schema import Codec, FeatureError, Request, v1, v2
from acp_schema._codec.codec import routes_of
from acp_schema._model.features import FLAGS

SUGGESTIONS, CURSORS = "unstable_prompt_suggestions", "unstable_session_cursors"
FORK_LINE = line(id=1, method="session/fork", params={"sessionId": "s", "cwd": "/"})


def test_the_build_is_the_one_that_the_environment_names():
    named = set(filter(None, os.environ.get("ACP_SCHEMA_FEATURES", "").split(",")))

    assert Codec(v1, features=named).features == FEATURES


def test_the_umbrella_is_every_flag_but_v2():
    features = Codec(v1, features=["unstable"]).features

    assert features == FLAGS.keys() - {PROTOCOL_V2}
    assert PROMPT in features
    with pytest.raises(FeatureError, match=PROTOCOL_V2):
        Codec(v2, features=["unstable"])


def test_the_manual_has_a_row_for_each_flag():
    page = (Path(__file__).parent.parent / "docs" / "features.md").read_text("utf-8")

    assert set(re.findall(r"^\| `(unstable_\w+)`", page, re.MULTILINE)) == FLAGS.keys()


@lacks(PROTOCOL_V2)
def test_without_its_flag_there_is_no_v2():
    with pytest.raises(FeatureError, match=PROTOCOL_V2):
        Codec(v2)


def test_an_unknown_flag_suggests_the_nearest():
    with pytest.raises(FeatureError, match=f"did you mean '{FORK}'"):
        Codec(v1, features=["unstable_fork_session"])


def test_builds_live_side_by_side():
    plain = {"cwd": "/", "mcpServers": [], "systemPrompt": {"mode": "append", "content": []}}
    codecs = [Codec(v1, features=features) for features in ([PROMPT], [], [PROMPT])]

    prompts = [read(codec, plain, v1.NewSessionRequest).system_prompt for codec in codecs]

    assert prompts == [v1.SystemPrompt([]), None, v1.SystemPrompt([])]


@needs(FORK)
def test_a_gated_method_is_there_with_its_flag(agent, types):
    params = types.ForkSessionRequest(session_id="s", cwd="/")

    assert agent.receive(FORK_LINE) == [Request(1, "session/fork", params)]


@lacks(FORK)
def test_a_gated_method_is_not_there_without_it(codec, agent, client, types):
    params = types.ForkSessionRequest(session_id="s", cwd="/")

    assert json.loads(agent.receive(FORK_LINE)[0].reply)["error"]["code"] == -32601
    for attempt in (
        lambda: client.request(params),
        lambda: client.send(Request(1, "session/fork", params)),
        lambda: codec.encode(params),
        lambda: codec.decode(b"{}", types.ForkSessionRequest),
    ):
        with pytest.raises(FeatureError, match=FORK):
            attempt()


@lacks(SUGGESTIONS)
def test_a_gated_tag_is_an_unknown_tag(codec, types):
    plain = {"sessionUpdate": "prompt_suggestions_update", "suggestions": []}

    if codec is V1:
        with refused("$.sessionUpdate"):
            read(codec, plain, v1.SessionUpdate)
    else:
        assert type(read(codec, plain, v2.SessionUpdate)) is v2.OtherSessionUpdate
    with refused("$", FeatureError, SUGGESTIONS):
        codec.encode(types.PromptSuggestionsUpdate(suggestions=[]), types.SessionUpdate)


def test_an_item_may_need_two_flags():
    request = v1.ForkSessionRequest(session_id="s", cwd="/", cursor_id="c")

    assert written(Codec(v1, features=[FORK, CURSORS]), request)["cursorId"] == "c"
    for present, absent in ((FORK, CURSORS), (CURSORS, FORK)):
        with pytest.raises(FeatureError, match=absent):
            Codec(v1, features=[present]).encode(request)


def test_an_item_may_need_one_of_two_flags():
    capabilities = v2.ClientCapabilities(session=v2.ClientSessionCapabilities())

    for flag in (SUGGESTIONS, "unstable_agent_skills"):
        assert written(Codec(v2, features=[PROTOCOL_V2, flag]), capabilities) == {"session": {}}
    with refused("$.session", FeatureError, f"{SUGGESTIONS} or unstable_agent_skills"):
        Codec(v2, features=[PROTOCOL_V2]).encode(capabilities)


@pytest.mark.parametrize("flag", FLAGS)
def test_each_flag_alone_compiles_and_has_a_whole_schema(types, flag):
    codec = Codec(types, features=[flag, PROTOCOL_V2] if types is v2 else [flag])
    for cls in classes_of(codec):
        assert routes_of(codec).readers[cls].__name__ == f"structure_{cls.__name__}"
        assert routes_of(codec).writers[cls].__name__ == f"unstructure_{cls.__name__}"

    schema = codec.json_schema()

    assert set(re.findall(r'"#/\$defs/(\w+)"', json.dumps(schema))) <= schema["$defs"].keys()
