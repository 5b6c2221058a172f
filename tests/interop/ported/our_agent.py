import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from uuid import uuid4

import model

from acp_schema import Codec, RpcError, aio, v1

MODES = [
    v1.SessionMode(id="ask", name="Ask first"),
    v1.SessionMode(id="trust", name="Never ask"),
]


@dataclass
class Session:
    cwd: Path
    mode: str = "ask"
    history: list[str] = field(default_factory=list)


agent = aio.Handlers()
sessions = {}


def find(session_id):
    if session_id not in sessions:
        raise RpcError.session_not_found(session_id)
    return sessions[session_id]


@agent.on(v1.InitializeRequest)
async def initialize(params, client):
    info = v1.Implementation(name="reader", version="1.0")
    return v1.InitializeResponse(protocol_version=1, agent_info=info)


@agent.on(v1.NewSessionRequest)
async def new_session(params, client):
    id = uuid4().hex
    sessions[id] = Session(Path(params.cwd))
    modes = v1.SessionModeState(current_mode_id="ask", available_modes=MODES)
    return v1.NewSessionResponse(session_id=id, modes=modes)


@agent.on(v1.SetSessionModeRequest)
async def set_session_mode(params, client):
    if params.mode_id not in [mode.id for mode in MODES]:
        raise RpcError.invalid_params("No such mode.", {"modeId": params.mode_id})
    find(params.session_id).mode = params.mode_id
    return v1.SetSessionModeResponse()


@agent.on_turn
async def answer(turn):
    session, text = find(turn.session_id), turn.text
    if text.startswith("read "):
        await turn.plan([text])
        text = await read(turn, session, session.cwd / text.removeprefix("read "))
        if text is None:
            return "refusal"
    session.history.append(text)
    async for token in model.reply(session.history):
        await turn.say(token)
    return "end_turn"


async def read(turn, session, path):
    if not turn.peer.initialize_request.client_capabilities.fs.read_text_file:
        return None
    async with turn.tool_call(f"Read {path.name}", kind="read", paths=[str(path)]) as call:
        if session.mode == "ask" and not await call.ask_permission():
            return None
        request = v1.ReadTextFileRequest(session_id=turn.session_id, path=str(path))
        file = await turn.peer.request(request)
        await call.report(file.content)
        return file.content


asyncio.run(aio.serve_stdio(agent, Codec(v1)))
