"""The arguments and the exit status.

Each command is imported when it runs, since an editor waits for `record` to start.
"""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress

import acp_schema
from acp_schema._errors import FeatureError
from acp_schema._model.features import ENVIRONMENT_VARIABLE, resolve_features

MISUSE = 2
INTERRUPTED = 130


class _ShowVersion(argparse.Action):
    """The stock action would have every run read the package's metadata."""

    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        print(parser.prog, acp_schema.__version__)
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument(
        "--features",
        metavar="FLAGS",
        default=argparse.SUPPRESS,  # So that it may stand before or after the command.
        help=f"the build's feature flags, separated by commas (default: ${ENVIRONMENT_VARIABLE})",
    )
    parser = argparse.ArgumentParser(
        prog="acp-schema", description="Tools for the Agent Client Protocol.", parents=[shared]
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, epilog: str | None = None) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, epilog=epilog, parents=[shared])

    check = command(
        "check",
        "say what is wrong with a recorded stream",
        "Exits with 0 when there is no fault, 1 when there is one, "
        "and 2 on misuse or a file that is unreadable or has no message.",
    )
    check.add_argument("files", nargs="+", metavar="FILE", help="a log of one or both directions, or -")
    check.add_argument("--json", action="store_true", help="print one JSON object, for scripts")
    summary = "run an agent, and log what passes between it and its client"
    record = commands.add_parser(
        "record",
        help=summary,
        description=summary,
        usage="%(prog)s --output FILE -- COMMAND...",
        epilog="Exits with the agent's status.",
    )
    record.add_argument(
        "--output", required=True, metavar="FILE", help="the log; if it exists, a numbered one beside it"
    )
    record.add_argument(
        "agent", nargs=argparse.REMAINDER, metavar="COMMAND", help="the agent and its arguments"
    )
    schema = command("schema", "print a build's JSON Schema")
    for subparser, meaning in ((check, "the version until `initialize` tells"), (schema, "the version")):
        subparser.add_argument(
            "--protocol", type=int, choices=(1, 2), default=1, help=f"{meaning} (default: 1)"
        )
    command("features", "list the feature flags and what each gates")
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if sys.stderr is None:  # It is closed, and `print` would turn to standard output.
        sys.stderr = io.StringIO()
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.command == "record":
        from acp_schema._cli.record import record

        agent = arguments.agent[1:] if arguments.agent[:1] == ["--"] else arguments.agent
        if not agent:
            parser.error("record needs the agent's command, after --")
        return record(agent, arguments.output)
    try:
        features = resolve_features(getattr(arguments, "features", None))
    except FeatureError as error:
        parser.error(str(error))
    if sys.stdout is None:
        print("acp-schema: cannot write: standard output is closed", file=sys.stderr)
        return MISUSE
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="backslashreplace"
        )  # A file's name may not fit the terminal's encoding.
    try:
        status = _run(arguments, features)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # That is normal under `head`.
            with suppress(OSError):  # It may be standard error that has failed.
                print(f"acp-schema: cannot write: {error.strerror}", file=sys.stderr)
        # Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return MISUSE
    return status


def _run(arguments: argparse.Namespace, features: frozenset[str]) -> int:
    if arguments.command == "check":
        from acp_schema._cli.check import check_files

        summary = check_files(arguments.files, features, arguments.protocol, as_json=arguments.json)
        return MISUSE if summary.unreadable else min(summary.faults, 1)
    if arguments.command == "schema":
        from acp_schema._cli.observer import codec_for

        schema = codec_for(arguments.protocol, features).json_schema()
        print(json.dumps(schema, indent=2))
    else:
        from acp_schema._cli.features import describe_features

        print(*describe_features(features), sep="\n")
    return 0
