"""Starts each contender's client, which starts its own agent, and hands them jobs in turns."""

import compileall
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from report import OURS, PYTHON, TYPESCRIPT
from timing import Run

PEERS = Path(__file__).with_name("peers")
TYPESCRIPT_SDK = "@agentclientprotocol/sdk@2.14.0"
Job = dict[str, Any]


class Client(subprocess.Popen[str]):
    def do(self, job: Job) -> list[float]:
        print(json.dumps(job), file=self.stdin, flush=True)
        if not (answer := self.stdout.readline()):
            raise SystemExit(f"{self.args[1]} failed at {job}")
        return json.loads(answer)


@cache
def compile_bytecode() -> None:
    """pip compiles what it installs, but not a checkout."""
    for folder in (PEERS, Path(find_spec("acp_schema").origin).parent):
        compileall.compile_dir(folder, quiet=1)


@cache
def install_typescript(folder: Path, npm: str) -> Path:
    """Node finds packages beside the script, so the scripts go where the SDK is installed."""
    install = [npm, "install", "--silent", "--ignore-scripts", "--prefix", folder]
    subprocess.run([*install, TYPESCRIPT_SDK, "zod@4"], check=True)
    for script in PEERS.glob("*.mjs"):
        shutil.copy(script, folder)
    return folder / "typescript_client.mjs"


@contextmanager
def clients(
    run: Run, *rivals: str, version: int = 1, transport: str = "pipes"
) -> Iterator[dict[str, Client]]:
    compile_bytecode()
    commands = {OURS: [sys.executable, PEERS / "ours_client.py"]}
    if PYTHON in rivals:
        commands[PYTHON] = [sys.executable, PEERS / "python_client.py"]
    if TYPESCRIPT in rivals and (npm := shutil.which("npm")):
        commands[TYPESCRIPT] = ["node", install_typescript(run.folder, npm)]
        node = subprocess.check_output(["node", "--version"], text=True).strip()
        run.note(f"The TypeScript SDK is {TYPESCRIPT_SDK}, on Node.js {node}.")
    elif TYPESCRIPT in rivals:
        run.note("The TypeScript SDK is left out, since there is no npm.")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        yield {
            name: stack.enter_context(Client([*command, str(version), transport], **pipes))
            for name, command in commands.items()
        }


def race(
    contenders: dict[str, Client], rounds: int, job: Job | Callable[[int, str], Job]
) -> dict[str, list[float]]:
    """Every sample of each contender. `job` may be a function of the round's number and the contender."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for number in range(rounds + 1):
        for name, client in contenders.items():
            found = client.do(job(number, name) if callable(job) else job)
            samples[name] += found if number else []  # The first round loads and compiles code.
    return samples
