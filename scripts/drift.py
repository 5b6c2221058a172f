"""List the differences between the published schemas and ours, and write the digest that the tests use.

Each schema is reduced to facts, such as `$defs.Diff.properties.path.type = "string"`, that do not
depend on prose, on order, or on which of two equal spellings was used.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from acp_schema import Codec, v1, v2

DIGEST = Path(__file__).parent.parent / "tests" / "published.txt"
HEADER = """\
# The facts of the published schemas, written by `nox -s drift`.
# Each line has the schemas that it holds for (u is unstable), a place in them, and what they say of it.
"""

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


def summary(schema: Any) -> set[str]:
    """The facts of a schema, gathered into a line for each definition, field and variant."""
    places: dict[str, list[str]] = defaultdict(list)
    for path, value in facts(schema, ""):
        path = re.sub(r"^\$defs\.|(?<=\.)(properties\.|x-deserialize-)", "", path)
        if value == "present":
            places.setdefault(path, [])
        else:
            place, _, keyword = path.rpartition(".")
            places[place].append(f"{keyword}={value.replace('#/$defs/', '').replace(', ', ',')}")
    for place, said in list(places.items()):
        # An option that says no more than its label needs no line of its own.
        option = re.fullmatch(r"(.+)\.(\w+\[(\w+)\])", place)
        if option and said in ([f'$ref="{option[3]}"'], [f'type="{option[3]}"']):
            del places[place]
            places[option[1]].append(option[2])
    return {" ".join([place or "$", *sorted(said)]) for place, said in places.items()}


def short_name(name: str) -> str:
    return name[1] + "u" * ("unstable" in name)


def digest(schemas: dict[str, Any]) -> str:
    """The summaries of several schemas, with what they share written once."""
    holders = defaultdict(list)
    for name, schema in schemas.items():
        for line in summary(schema):
            holders[line].append(short_name(name))
    return HEADER + "".join(f"{','.join(holders[line]):9} {line}\n" for line in sorted(holders))


def summary_in(text: str, name: str) -> set[str]:
    """One schema's lines of a digest."""
    rows = (row.split(maxsplit=1) for row in text.removeprefix(HEADER).splitlines())
    return {line for holders, line in rows if short_name(name) in holders.split(",")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds the published v1/ and v2/")
    folder = parser.parse_args().folder
    schemas = {name: json.loads((folder / name).read_bytes()) for name in PUBLISHED}
    text = digest(schemas)
    is_stale = not DIGEST.exists() or DIGEST.read_text("utf-8") != text
    if is_stale:
        DIGEST.write_text(text, "utf-8", newline="\n")
        print(f"tests/{DIGEST.name} was stale, and is rewritten: commit it")
    total = 0
    for name, codec in PUBLISHED.items():
        lines = differences(schemas[name], codec.json_schema())
        print(f"{name}: {len(lines) or 'no'} differences", *lines, sep="\n  ")
        total += len(lines)
    return 1 if total or is_stale else 0


if __name__ == "__main__":
    sys.exit(main())
