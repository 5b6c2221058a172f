"""Write the stable and the unstable schema of each version, and a reference page for each."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

from reference import Page

from acp_schema import Codec, v1, v2

ROOT = Path(__file__).parent.parent


def generated_files() -> Iterator[tuple[str, str]]:
    for types in (v1, v2):
        version = f"v{types.PROTOCOL_VERSION}"
        for flags, suffix, title in (([], "", "stable"), (["unstable"], ".unstable", "with every flag")):
            codec = Codec(types, features=[*flags, "unstable_protocol_v2"])
            yield f"schema/{version}/schema{suffix}.json", json.dumps(codec.json_schema(), indent=2) + "\n"
            yield f"docs/reference/{version}{suffix}.md", Page(codec).render(f"Reference: {version}, {title}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a file is stale")
    only_check, status = parser.parse_args().check, 0
    for name, text in generated_files():
        path = ROOT / name
        if path.exists() and path.read_text("utf-8") == text:
            continue
        if only_check:
            print(f"{name} is stale: run `nox -s generate`")
            status = 1
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, "utf-8", newline="\n")
            print(f"wrote {name}")
    return status


if __name__ == "__main__":
    sys.exit(main())
