"""An agent on stdio that speaks both protocol versions and takes a system prompt.

It has no model. It answers by quoting its instructions, so that the effect of a system prompt shows,
and it asks permission before it stores a prompt that starts with "Remember".
"""

import asyncio
import re
from dataclasses import dataclass, field

from acp_schema import Codec, RpcError, aio, system_prompt, v1, v2

FEATURES = ["unstable_session_system_prompt", "unstable_protocol_v2"]
BUILT_IN = "You are the example agent."
# Both versions share these types.
INFO = v1.Implementation(name="example-agent", version="1.0")
TAKES_PROMPTS = v1.SessionSystemPromptCapabilities(
    mode=v1.SessionSystemPromptModeCapabilities(override=v1.SessionSystemPromptOverrideCapabilities())
)


@dataclass
class Session:
    cwd: str
    instructions: str
    is_open: bool = True
    is_busy: bool = False
    notes: list[str] = field(default_factory=list)


agent = aio.Handlers()
sessions: dict[str, Session] = {}


@agent.on(v1.InitializeRequest)
async def initialize_v1(params: v1.InitializeRequest, client: aio.Peer) -> v1.InitializeResponse:
    can_do = v1.SessionCapabilities(
        system_prompt=TAKES_PROMPTS,
        list=v1.SessionListCapabilities(),
        resume=v1.SessionResumeCapabilities(),
        close=v1.SessionCloseCapabilities(),
    )
    capabilities = v1.AgentCapabilities(session_capabilities=can_do)
    return v1.InitializeResponse(protocol_version=1, agent_info=INFO, agent_capabilities=capabilities)


@agent.on(v2.InitializeRequest)
async def initialize_v2(params: v2.InitializeRequest, client: aio.Peer) -> v2.InitializeResponse:
    capabilities = v2.AgentCapabilities(session=v2.SessionCapabilities(system_prompt=TAKES_PROMPTS))
    return v2.InitializeResponse(protocol_version=2, info=INFO, capabilities=capabilities)


def create(params: v1.NewSessionRequest | v2.NewSessionRequest) -> str:
    # This raises for a mode or a block that we do not support, before there is a session.
    instructions = system_prompt.resolve(params.system_prompt, TAKES_PROMPTS, BUILT_IN)
    session_id = f"session-{len(sessions) + 1}"
    sessions[session_id] = Session(params.cwd, instructions)
    return session_id


@agent.on(v1.NewSessionRequest)
async def new_v1(params: v1.NewSessionRequest, client: aio.Peer) -> v1.NewSessionResponse:
    return v1.NewSessionResponse(session_id=create(params))


@agent.on(v2.NewSessionRequest)
async def new_v2(params: v2.NewSessionRequest, client: aio.Peer) -> v2.NewSessionResponse:
    return v2.NewSessionResponse(session_id=create(params))


def reopen(params: v1.ResumeSessionRequest | v2.ResumeSessionRequest) -> Session:
    if (session := sessions.get(params.session_id)) is None:
        raise RpcError.session_not_found(params.session_id)
    if params.system_prompt is not None:
        session.instructions = system_prompt.resolve(params.system_prompt, TAKES_PROMPTS, BUILT_IN)
    session.is_open = True
    return session


@agent.on(v1.ResumeSessionRequest)
async def resume_v1(params: v1.ResumeSessionRequest, client: aio.Peer) -> v1.ResumeSessionResponse:
    reopen(params)
    return v1.ResumeSessionResponse()


@agent.on(v2.ResumeSessionRequest)
async def resume_v2(params: v2.ResumeSessionRequest, client: aio.Peer) -> v2.ResumeSessionResponse:
    if isinstance(params.replay_from, v2.OtherReplayFrom):
        raise RpcError.invalid_params("This agent replays only from the start.")
    session, id = reopen(params), params.session_id
    if params.replay_from:  # It keeps no history, so a replay is empty.
        await client.notify(v2.UpdateSessionNotification(session_id=id, update=v2.ReplayComplete()))
    state = v2.RunningStateUpdate() if session.is_busy else v2.IdleStateUpdate()
    await client.notify(v2.UpdateSessionNotification(session_id=id, update=state))
    return v2.ResumeSessionResponse()


@agent.on(v1.ListSessionsRequest | v2.ListSessionsRequest)
async def list_sessions(params: v1.ListSessionsRequest | v2.ListSessionsRequest, client: aio.Peer) -> object:
    if params.cursor is not None:
        raise RpcError.invalid_params("This agent gives out no cursors.")
    found = [(id, session.cwd) for id, session in sessions.items() if params.cwd in (None, session.cwd)]
    if isinstance(params, v1.ListSessionsRequest):
        return v1.ListSessionsResponse(sessions=[v1.SessionInfo(session_id=id, cwd=at) for id, at in found])
    return v2.ListSessionsResponse(sessions=[v2.SessionInfo(session_id=id, cwd=at) for id, at in found])


@agent.on(v1.CloseSessionRequest)  # The same class in v2. The session's turns have been cancelled by now.
async def close(params: v1.CloseSessionRequest, client: aio.Peer) -> v1.CloseSessionResponse:
    if session := sessions.get(params.session_id):
        session.is_open = False
    return v1.CloseSessionResponse()


@agent.on_turn
async def answer(turn: aio.Turn) -> None:
    session = sessions.get(turn.session_id)
    if session is None or not session.is_open:
        raise RpcError.session_not_found(turn.session_id)
    session.is_busy = True
    try:
        reply = f"My instructions are:\n{session.instructions}\n\nYou said: {turn.text}"
        if turn.text.startswith("Remember"):
            async with turn.tool_call("Store a note") as call:
                if await call.ask_permission():
                    session.notes.append(turn.text)
            reply = f"Notes stored: {len(session.notes)}"
        for token in re.findall(r"\S+\s*", reply):
            await turn.say(token)
    finally:
        session.is_busy = False


if __name__ == "__main__":
    asyncio.run(aio.serve_stdio(agent, [Codec(v1, features=FEATURES), Codec(v2, features=FEATURES)]))
