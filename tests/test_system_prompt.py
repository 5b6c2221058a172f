"""The system prompt, on every request that carries one, in each version of the build."""

import json

import pytest
from support import CODECS, FEATURES, FORK, PROMPT, lacks, line, needs, read, refused, written

from acp_schema import Connection, Custom, FeatureError, Invalid, system_prompt, v1, v2

TEXT = {"type": "text", "text": "Answer in French."}
APPEND_ONLY = v1.SessionSystemPromptCapabilities()
BOTH_MODES = v1.SessionSystemPromptCapabilities(
    mode=v1.SessionSystemPromptModeCapabilities(override=v1.SessionSystemPromptOverrideCapabilities())
)
with_flag = needs(PROMPT)


class Setup:
    """One of the requests that set a session up."""

    def __init__(self, codec, verb):
        self.codec, self.types, self.method = codec, codec.types, f"session/{verb}"
        self.cls = getattr(codec.types, f"{verb.title()}SessionRequest")
        self.plain = {"cwd": "/repo"} | ({} if verb == "new" else {"sessionId": "s"})
        if codec.version == 1 and verb in ("new", "load"):
            self.plain["mcpServers"] = []

    def receive(self, prompt):
        request = line(id=1, method=self.method, params=self.plain | {"systemPrompt": prompt})
        [message] = Connection(self.codec, side="agent").receive(request)
        return message

    def bare(self):
        return read(self.codec, self.plain, self.cls)


@pytest.fixture(
    params=[
        Setup(codec, verb)
        for codec in CODECS
        for verb in ["new", "resume", *["load"] * (codec.version == 1), *["fork"] * (FORK in FEATURES)]
    ],
    ids=lambda setup: f"v{setup.codec.version}-{setup.method}",
)
def setup(request):
    return request.param


def advertised(codec, capability):
    """The capability that a client finds in an answer to `initialize`."""
    sessions = {"systemPrompt": capability}
    if codec.version == 1:
        plain = {"protocolVersion": 1, "agentCapabilities": {"sessionCapabilities": sessions}}
        return read(codec, plain, v1.InitializeResponse).agent_capabilities.session_capabilities.system_prompt
    plain = {
        "protocolVersion": 2,
        "info": {"name": "a", "version": "1"},
        "capabilities": {"session": sessions},
    }
    return read(codec, plain, v2.InitializeResponse).capabilities.session.system_prompt


@with_flag
def test_the_builder_returns_a_copy_whose_mode_is_written(setup):
    bare = setup.bare()
    request = bare.with_system_prompt(setup.types.SystemPrompt([setup.types.TextContent(TEXT["text"])]))

    assert written(setup.codec, request) == setup.plain | {
        "systemPrompt": {"mode": "append", "content": [TEXT]}
    }
    assert written(setup.codec, bare) == setup.plain
    assert request.with_system_prompt(None) == bare


@with_flag
@pytest.mark.parametrize("mode", ["append", "override", "_acme/prepend", "Append", "override ", ""])
def test_any_string_mode_is_kept_exactly(setup, mode):
    prompt = {"mode": mode, "content": [TEXT], "_meta": {"a": None}}
    params = setup.receive(prompt).params

    assert params.system_prompt.mode == mode
    assert written(setup.codec, params)["systemPrompt"] == prompt


@with_flag
def test_null_is_the_same_as_no_prompt(setup):
    assert setup.receive(None).params == setup.bare()


@with_flag
@pytest.mark.parametrize(
    ("prompt", "path"),
    [
        ("Answer in French.", ""),
        ([TEXT], ""),
        ({"content": [TEXT]}, ".mode"),
        ({"mode": None, "content": [TEXT]}, ".mode"),
        ({"mode": 1, "content": [TEXT]}, ".mode"),
        ({"mode": {"override": {}}, "content": [TEXT]}, ".mode"),
        ({"mode": "append"}, ".content"),
        ({"mode": "append", "content": None}, ".content"),
        ({"mode": "append", "content": "text"}, ".content"),
        ({"mode": "append", "content": TEXT}, ".content"),
        ({"mode": "append", "content": [TEXT, None]}, ".content[1]"),
        ({"mode": "append", "content": [{"text": "t"}]}, ".content[0].type"),
        ({"mode": "append", "content": [TEXT, {"type": "text", "text": None}]}, ".content[1].text"),
    ],
)
def test_a_malformed_prompt_fails_the_request(setup, prompt, path):
    invalid = setup.receive(prompt)
    reply = json.loads(invalid.reply)

    assert invalid.error.path == f"$.params.systemPrompt{path}"
    assert (reply["id"], reply["error"]["code"]) == (1, -32602)
    assert invalid.error.path in reply["error"]["message"]


@with_flag
def test_an_unknown_block_is_refused_in_v1_and_kept_for_the_agent_to_refuse_in_v2(setup):
    prompt = {"mode": "append", "content": [{"type": "_acme", "text": "t", "_meta": 3}]}
    message = setup.receive(prompt)

    if setup.types is v1:
        assert isinstance(message, Invalid)
        assert (message.error.code, message.error.path) == (-32602, "$.params.systemPrompt.content[0].type")
    else:
        assert written(setup.codec, message.params)["systemPrompt"] == prompt
        with refused("$.systemPrompt.content[0]"):
            system_prompt.resolve(message.params.system_prompt, BOTH_MODES, "Built in.")


@with_flag
@pytest.mark.parametrize(
    ("mode", "instructions"), [("append", "Built in.\n\nOne.\n\nTwo."), ("override", "One.\n\nTwo.")]
)
def test_resolve_applies_the_mode(setup, mode, instructions):
    content = [{"type": "text", "text": text} for text in ("One.", "Two.")]
    prompt = setup.receive({"mode": mode, "content": content}).params.system_prompt

    assert system_prompt.resolve(prompt, BOTH_MODES, "Built in.") == instructions


@with_flag
@pytest.mark.parametrize(
    ("mode", "content", "capability", "path"),
    [
        ("append", [TEXT], None, "mode"),
        ("override", [TEXT], APPEND_ONLY, "mode"),
        ("_acme/prepend", [TEXT], BOTH_MODES, "mode"),
        ("Override", [TEXT], BOTH_MODES, "mode"),
        ("append", [], BOTH_MODES, "content"),
        ("override", [], BOTH_MODES, "content"),
        ("override", [{"type": "text", "text": " \n"}], BOTH_MODES, "content"),
        ("append", [TEXT, {"type": "image", "data": "", "mimeType": "image/png"}], BOTH_MODES, "content[1]"),
    ],
)
def test_resolve_refuses_what_the_agent_cannot_apply(setup, mode, content, capability, path):
    request = setup.receive({"mode": mode, "content": content})

    with refused(f"$.systemPrompt.{path}") as caught:
        system_prompt.resolve(request.params.system_prompt, capability, "Built in.")

    reply = json.loads(Connection(setup.codec, side="agent").fail(request, caught.value))
    assert (reply["id"], reply["error"]["code"]) == (1, -32602)


def test_without_a_prompt_the_built_in_instructions_stand(setup):
    assert system_prompt.resolve(setup.bare().system_prompt, None, "Built in.") == "Built in."


@with_flag
@pytest.mark.parametrize(
    ("capability", "modes"),
    [
        ({}, ["append"]),
        ({"mode": {"override": {}}}, ["append", "override"]),
        ({"mode": {"override": {}, "_acme/prepend": {}}}, ["append", "override"]),
        *(
            ({"mode": bad}, ["append"])
            for bad in (None, True, "override", ["override"], {}, {"override": True})
        ),
        *((bad, []) for bad in (None, True, [], "x", 1)),
    ],
)
def test_a_malformed_capability_advertises_less(codec, capability, modes):
    found = advertised(codec, capability)
    asked = ["append", "override", Custom("_acme/prepend")]

    assert [mode for mode in asked if system_prompt.supports(found, mode)] == modes


@with_flag
def test_the_capability_is_written_as_markers(codec):
    assert written(codec, APPEND_ONLY) == {}
    assert written(codec, BOTH_MODES) == {"mode": {"override": {}}}


def test_the_docs_tell_an_agent_to_refuse(setup):
    assert "must refuse a mode" in " ".join(setup.cls.__doc__.split())


@lacks(PROMPT)
def test_without_the_flag_the_field_is_an_unknown_key(setup):
    assert setup.receive("not even an object").params == setup.bare()
    assert advertised(setup.codec, {}) is None


@lacks(PROMPT)
def test_without_the_flag_neither_prompt_nor_capability_can_be_written(setup):
    request = setup.bare().with_system_prompt(setup.types.SystemPrompt([setup.types.TextContent("t")]))

    for value in (request, setup.types.SessionCapabilities(system_prompt=APPEND_ONLY)):
        with refused("$.systemPrompt", FeatureError, PROMPT):
            setup.codec.encode(value)
