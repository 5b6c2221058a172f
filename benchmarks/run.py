"""Time acp_schema against its rivals, in one interleaved run, and print the results as Markdown."""

import argparse
import os
import platform
import re
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import end_to_end
import free_form
import in_process
from chart import draw
from report import HEADER
from timing import Run

ROWS = {
    "tokens": end_to_end.tokens,
    "sizes": end_to_end.sizes,
    "replay": end_to_end.replay,
    "requests": end_to_end.requests,
    "websocket": end_to_end.websocket,
    "start": end_to_end.start,
    "latency": end_to_end.latency,
    "memory": end_to_end.memory,
    "transcript": in_process.transcript,
    "codec": in_process.codec,
    "pydantic": in_process.pydantic,
    "free-form": free_form.rows,
}
OPTIONAL = ("free-form",)
PACKAGES = ("acp-schema", "orjson", "agent-client-protocol", "pydantic", "msgspec")


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    packages = ", ".join(f"{name} {version(name)}" for name in PACKAGES)
    return (
        f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {platform.system()}; "
        f"{platform.python_implementation()} {platform.python_version()}; {packages}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--traffic", type=Path, metavar="FOLDER", help="recordings, as *.jsonl files")
    parser.add_argument(
        "--only",
        nargs="+",
        action="extend",
        choices=ROWS,
        metavar="ROW",
        help=f"any of: %(choices)s. Left out unless named: {', '.join(OPTIONAL)}",
    )
    parser.add_argument("--quick", action="store_true", help="less work and fewer rounds, for rough figures")
    parser.add_argument("--chart", type=Path, metavar="FILE", help="draw the `tokens` rows, as SVG")
    options = parser.parse_args()
    names = options.only or [name for name in ROWS if name not in OPTIONAL]
    if options.traffic and not any(options.traffic.glob("*.jsonl")):
        parser.error(f"no *.jsonl files in {options.traffic}")
    if options.chart and "tokens" not in names:
        parser.error("--chart needs the row `tokens`")
    with TemporaryDirectory() as folder:
        run = Run(Path(folder), options.traffic, options.quick, [machine()])
        if options.quick:
            run.note("This was a quick run, so its figures are rough.")
        print(HEADER, flush=True)
        for name in names:
            rows = []
            for row in ROWS[name](run):
                print(row, flush=True)
                rows.append(row)
            if options.chart and name == "tokens":
                options.chart.write_text(draw(rows), "utf-8")
    print("", *(f"- {note}" for note in run.notes), sep="\n")


if __name__ == "__main__":
    main()
