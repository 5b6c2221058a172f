"""How long a new process takes to answer `initialize`, beside the official SDK's import."""

import compileall
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from timing import Job, race
from workloads import synthetic

ANSWER = """
import sys
from acp_schema import Codec, Connection, v{version} as types
codec = Codec(types, features=["unstable_session_system_prompt", "unstable_protocol_v2"])
connection = Connection(codec, side="agent")
[request] = connection.receive(sys.stdin.buffer.readline())
result = types.InitializeResponse(protocol_version={version}, {info}=request.params.{peer})
sys.stdout.buffer.write(connection.respond(request, result))
"""
PROGRAMS = {
    "python alone": ("pass", 1),
    "import acp_schema": ("import acp_schema", 1),
    "answer initialize, v1": (ANSWER.format(version=1, info="agent_info", peer="client_info"), 1),
    "answer initialize, v2": (ANSWER.format(version=2, info="info", peer="info"), 2),
    "import acp": ("import acp", 1),
}


def cold_start(rounds: int) -> dict[str, float]:
    """Seconds from the start of each process to its exit."""
    # pip compiles what it installs, but not an editable install.
    compileall.compile_dir(Path(find_spec("acp_schema").origin).parent, quiet=1)

    def job(program: str, version: int) -> Job:
        [offer] = (found.lines[0] for found in synthetic(version, 0) if found.name == "handshake")
        command = [sys.executable, "-I", "-c", program]
        return Job(lambda: lambda line: subprocess.check_output(command, input=line), [offer])

    return race({name: job(*program) for name, program in PROGRAMS.items()}, rounds)
