"""List the differences between the published schemas and ours.

Each schema is reduced to facts, such as `$defs.Diff.properties.path.type = "string"`, that do not
depend on prose, on order, or on which of two equal spellings was used.
"""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from acp_schema import Codec, v1, v2

# Our build for each file of the npm package. Its stable schemas have the system prompt.
PUBLISHED = {
    f"v{types.PROTOCOL_VERSION}/{name}": Codec(types, features=[flag, "unstable_protocol_v2"])
    for types in (v1, v2)
    for name, flag in (
        ("schema.json", "unstable_session_system_prompt"),
        ("schema.unstable.json", "unstable"),
    )
}

# Prose, and advice that has no bearing on what is read or written.
IGNORED = {"description", "title", "discriminator", "x-docs-ignore", "x-scope", "x-state"}
LITERAL = {"const", "default", "x-methods"}
NAMED = {"properties", "$defs"}
UNORDERED = {"type", "required", "enum"}


def simplified(schema: Any) -> Any:
    """Drop what is ignored, and unwrap a lone reference."""
    if not isinstance(schema, dict):
        return schema
    schema = {key: value for key, value in schema.items() if key not in IGNORED}
    for keyword in ("allOf", "anyOf"):
        match schema.get(keyword):
            case [only] if simplified(only).keys() == {"$ref"}:
                del schema[keyword]
                schema |= simplified(only)
    return schema


def label(option: Any) -> str:
    """What tells an option from its siblings: its tag, its type or its keys."""
    option = simplified(option)
    properties = option.get("properties", {})
    tags = [
        f"{key}={value['const']}"
        for key, value in properties.items()
        if value is not False and value is not True and "const" in value
    ]
    if tags:
        return ",".join(tags)
    for keyword in ("$anchor", "const", "$ref"):
        if keyword in option:
            return str(option[keyword]).rpartition("/")[2]
    inner = [option["items"]] if "items" in option else option.get("anyOf", [])
    if inner and "not" not in option:
        return f"{option.get('type', 'any')}({min(map(label, inner))})"
    return ",".join(sorted(option.get("required", []))) or str(option.get("type", "any"))


def facts(schema: Any, path: str) -> Iterator[tuple[str, str]]:
    schema = simplified(schema)
    if not isinstance(schema, dict):
        yield path, json.dumps(schema)
        return
    yield path, "present"
    for keyword, value in schema.items():
        place = f"{path}.{keyword}".lstrip(".")
        if keyword in NAMED:
            for name, inner in value.items():
                yield from facts(inner, f"{place}.{name}")
        elif keyword in UNORDERED:
            yield place, json.dumps(sorted(value) if isinstance(value, list) else value)
        elif keyword in LITERAL:
            yield from literal_facts(value, place)
        elif isinstance(value, list):
            labels = [label(option) for option in value]
            for index, option in enumerate(value):
                repeat = "'" * labels[:index].count(labels[index])
                yield from facts(option, f"{place}[{labels[index]}{repeat}]")
        else:
            yield from facts(value, place)


def literal_facts(value: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for key, inner in value.items():
            yield from literal_facts(inner, f"{path}.{key}")
    else:
        yield path, json.dumps(value)


def differences(published: Any, ours: Any) -> list[str]:
    """One line for each difference. What lies inside a missing part is not listed again."""
    theirs, own = dict(facts(published, "")), dict(facts(ours, ""))
    lines, missing = [], None
    for path in sorted(theirs.keys() | own.keys(), key=lambda path: path.split(".")):
        if theirs.get(path) == own.get(path) or (missing and path.startswith(missing)):
            continue
        lines.append(f"{path}: published {theirs.get(path, 'absent')}, ours {own.get(path, 'absent')}")
        missing = None if path in theirs and path in own else f"{path}."
    return lines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the published v1/ and v2/")
    folder = parser.parse_args().folder
    total = 0
    for name, codec in PUBLISHED.items():
        lines = differences(json.loads((folder / name).read_bytes()), codec.json_schema())
        print(f"{name}: {len(lines) or 'no'} differences", *lines, sep="\n  ")
        total += len(lines)
    return 1 if total else 0


if __name__ == "__main__":
    sys.exit(main())
