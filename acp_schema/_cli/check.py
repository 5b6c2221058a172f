"""`acp-schema check`: feeds files to the checker, and prints what it finds as it goes."""

import json
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from typing import BinaryIO

from acp_schema._cli.checker import Checker, Finding
from acp_schema._cli.progress import Progress
from acp_schema._connection.lines import DEFAULT_LINE_LIMIT

# Enough of any line to tell whether it is past the limit, which counts neither a BOM nor the ending.
_LONGEST_READ = DEFAULT_LINE_LIMIT + 16


def check_files(
    names: Sequence[str], features: frozenset[str], version: int, *, as_json: bool
) -> dict[str, int]:
    """Print the findings and a summary, and return the summary."""
    summary = dict.fromkeys(("files", "messages", "faults", "notes", "unreadable"), 0)
    if as_json:
        print('{"findings":[', end="")
    for name in names:
        checker = Checker(features, version)
        shown = "<stdin>" if name == "-" else name if name.isprintable() else ascii(name)
        for finding in _findings(name, checker):
            if isinstance(finding, OSError):
                print(f"acp-schema: cannot read {shown}: {finding.strerror}", file=sys.stderr)
                summary["unreadable"] += 1
                break
            if as_json:
                comma = "," if summary["faults"] or summary["notes"] else ""
                print(comma + json.dumps({"file": shown} | finding._asdict()), end="")
            else:
                print(f"{shown}:{finding.line}: {finding.kind}: {finding.path}: {finding.cause}")
            summary[f"{finding.kind}s"] += 1
        else:
            summary["files"] += 1
        summary["messages"] += checker.messages
    print(f'],"summary":{json.dumps(summary)}}}' if as_json else _sentence(summary))
    return summary


def _findings(name: str, checker: Checker) -> Iterator[Finding | OSError]:
    """A failure to read is the last item, which keeps it apart from a failure to print."""
    try:
        source = nullcontext(sys.stdin.buffer) if name == "-" else open(name, "rb")  # noqa: SIM115
        with source as file, Progress(file) as progress:
            for number, line in enumerate(_lines(file), 1):
                for finding in checker.check(number, line):
                    progress.hide()
                    yield finding
                progress.advance(len(line))
    except OSError as error:
        yield error
    else:
        yield from checker.finish()


def _lines(file: BinaryIO) -> Iterator[bytes]:
    while line := file.readline(_LONGEST_READ):
        rest = line
        while rest and not rest.endswith(b"\n"):
            rest = file.readline(_LONGEST_READ)
        yield line if rest is line else line + b"\n"


def _sentence(summary: dict[str, int]) -> str:
    def counted(plural: str) -> str:
        return f"{summary[plural]:,} {plural[:-1] if summary[plural] == 1 else plural}"

    unreadable = f"; {summary['unreadable']} could not be read" if summary["unreadable"] else ""
    return (
        f"{counted('faults')} and {counted('notes')} in {counted('messages')}, {counted('files')}{unreadable}"
    )
