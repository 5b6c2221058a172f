"""`acp-schema check`: feeds files to the checker, and prints what it finds as it goes."""

import errno
import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

import attrs

from acp_schema._cli.checker import Checker, Finding
from acp_schema._cli.forms import BARE_LINES, Log, NoMessage
from acp_schema._cli.progress import Progress
from acp_schema._cli.source import Source
from acp_schema._json.positions import BrokenDocument

_SPOOLED_IN_MEMORY = 8 * 1024 * 1024


@attrs.define
class Summary:
    files: int = 0
    messages: int = 0
    faults: int = 0
    notes: int = 0
    unreadable: int = 0
    skipped: int = 0
    forms: list[str] = attrs.Factory(list)

    def __str__(self) -> str:
        parts = [
            f"{_counted(self.faults, 'fault')} and {_counted(self.notes, 'note')} "
            f"in {_counted(self.messages, 'message')}, {_counted(self.files, 'file')}"
        ]
        if set(self.forms) - {BARE_LINES}:
            parts.append(f"read as {', '.join(self.forms)}")
        if self.skipped:
            parts.append(f"skipped {_counted(self.skipped, 'record')} with no message")
        if self.unreadable:
            parts.append(f"{self.unreadable} could not be read")
        return "; ".join(parts)


def check_files(names: Sequence[str], features: frozenset[str], version: int, *, as_json: bool) -> Summary:
    """Print the findings and a summary, and return the summary."""
    summary = Summary()
    if as_json:
        print('{"findings":[', end="")
    for name in names:
        checker = Checker(features, version)
        shown = "<stdin>" if name == "-" else name if name.isprintable() else ascii(name)
        for finding in _findings(name, checker, summary):
            if isinstance(finding, str):
                print(f"acp-schema: cannot read {shown}: {finding}", file=sys.stderr)
                summary.unreadable += 1
                break
            if as_json:
                comma = "," if summary.faults or summary.notes else ""
                print(comma + json.dumps({"file": shown} | finding._asdict()), end="")
            else:
                print(f"{shown}:{finding.line}: {finding.kind}: {finding.path}: {finding.cause}")
            summary.faults += finding.kind == "fault"
            summary.notes += finding.kind == "note"
        else:
            summary.files += 1
        summary.messages += checker.messages
    if as_json:
        print(f'],"summary":{json.dumps(attrs.asdict(summary))}}}')
    elif summary.files or summary.messages:  # Otherwise the causes are all that there is to say.
        print(summary)
    return summary


def _findings(name: str, checker: Checker, summary: Summary) -> Iterator[Finding | str]:
    """The cause of a failure to read is the last item, which keeps it apart from a failure to print."""
    try:
        with (
            _opened(name) as file,
            Progress(file) as progress,
            SpooledTemporaryFile(_SPOOLED_IN_MEMORY) as spool,
        ):
            log = Log(Source(file, spool, progress.advance))
            for finding in _findings_in(log, checker):
                progress.hide()
                yield finding
    except OSError as error:
        yield error.strerror or str(error)
    except NoMessage as cause:
        yield str(cause)
    else:
        summary.skipped += log.skipped
        if log.form not in summary.forms:
            summary.forms.append(log.form)


def _findings_in(log: Log, checker: Checker) -> Iterator[Finding]:
    try:
        for entry in log.entries:
            yield from checker.check(*entry)
    except BrokenDocument as broken:
        yield Finding(broken.line, "fault", "$", broken.reason)
    if not checker.messages:
        raise NoMessage("it holds only blank lines")
    yield from checker.finish()


def _opened(name: str) -> AbstractContextManager[BinaryIO]:
    if name != "-":
        return open(name, "rb")
    if sys.stdin is None:
        raise OSError(errno.EBADF, "it is closed")
    return nullcontext(sys.stdin.buffer)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
