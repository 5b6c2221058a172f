"""`acp-schema record`: stands in for an agent's process, and logs what passes through."""

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from threading import Thread

from acp_schema._cli.logbook import Logbook
from acp_schema._cli.pump import Pump

_STDIN, _STDOUT, _STDERR = range(3)
_CANNOT_RUN, _NOT_FOUND, _SIGNALLED = 126, 127, 128
_FORWARDED = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2")
_STALLED = 1.0
"""An unfinished line is logged after so many seconds, or a kill would lose it."""
_MOMENT = 0.05
_MOST_MOMENTS = 10
_MOST_LEFT = 2 * 1024 * 1024
"""More than a pipe holds."""


def record(command: Sequence[str], output: str) -> int:
    """Run the agent to its end, and return its status as a shell would."""
    _fill_closed_descriptors()
    signals = _Signals()
    (its_input, to_agent), (from_agent, its_output) = os.pipe(), os.pipe()
    try:
        # It stays in our process group, which an editor may kill as a whole. `which` finds `npx.cmd`.
        agent = subprocess.Popen(
            command, executable=shutil.which(command[0]), stdin=its_input, stdout=its_output
        )
    except OSError as error:
        _tell(f"cannot start {command[0]!a}: {error.strerror}")
        return _NOT_FOUND if isinstance(error, FileNotFoundError) else _CANNOT_RUN
    os.close(its_input)
    os.close(its_output)
    signals.forward_to(agent)
    log = Logbook(output, _tell)
    questions = Pump(_STDIN, to_agent, partial(log.add, "client"))
    answers = Pump(from_agent, _STDOUT, partial(log.add, "agent"))
    waiter = Thread(target=agent.wait)
    for thread in (questions, answers, waiter):
        thread.start()
    while waiter.is_alive():
        waiter.join(_STALLED)
        log.flush(_STALLED)
    _drain(answers, signals)
    log.close()
    return agent.returncode if agent.returncode >= 0 else _SIGNALLED - agent.returncode


class _Signals:
    """Passes signals on. Those that come while the agent is starting wait for it."""

    def __init__(self) -> None:
        self.undelivered: list[int] = []
        self._agent: subprocess.Popen[bytes] | None = None
        for number in (getattr(signal, name) for name in _FORWARDED if hasattr(signal, name)):
            if signal.getsignal(number) != signal.SIG_IGN:  # The agent inherits that, as under `nohup`.
                signal.signal(number, self._on_signal)

    def forward_to(self, agent: subprocess.Popen[bytes]) -> None:
        self._agent = agent
        early, self.undelivered = self.undelivered, []
        for number in early:
            self._on_signal(number, None)

    def _on_signal(self, number: int, _: object) -> None:
        if self._agent is None or self._agent.returncode is not None:
            self.undelivered.append(number)
        else:
            with suppress(OSError, ValueError):  # On Windows, the console has told the agent itself.
                self._agent.send_signal(number)


def _drain(pump: Pump, signals: _Signals) -> None:
    """Pass on what the agent left in its pipe, however slowly it is read, but wait for no descendant."""
    most, moments = pump.copied + _MOST_LEFT, 0
    while pump.is_alive() and pump.copied < most and moments < _MOST_MOMENTS:
        pump.join(_MOMENT)
        moments += pump.is_reading or bool(signals.undelivered)


def _fill_closed_descriptors() -> None:
    """Otherwise a pipe or the log would take the number of a standard stream."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= _STDERR:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)


def _tell(text: str) -> None:
    with suppress(OSError):
        os.write(_STDERR, f"acp-schema: {text}\n".encode())
