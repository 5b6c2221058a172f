"""Renders one build's reference page: its methods, types and fields, and the flag that each needs."""

import json
from collections.abc import Iterator
from typing import Any, get_args

import attrs

from acp_schema import Codec, v1, v2
from acp_schema._model import markers, shapes
from acp_schema._model.docstrings import field_docstring
from acp_schema._model.features import FLAGS, PROTOCOL_V2
from acp_schema._model.shapes import Field, Shape
from acp_schema._model.wire import markers_of
from acp_schema._schema.catalog import Catalog

LENIENCY = {markers.DefaultOnError: "lenient", markers.DefaultOnNull: "null is empty"}


def link(name: str) -> str:
    return f"[{name}](#{name.lower()})"


def code(values: Any, joint: str = ", ") -> str:
    return joint.join(f"`{value}`" for value in values)


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


class Page:
    def __init__(self, codec: Codec) -> None:
        self.codec, self.build = codec, codec._build
        self.catalog = Catalog(codec.types)
        self.other_version = v2 if codec.types is v1 else v1
        self.results = {method.params: method.result for method in codec.types.METHODS}
        self.definitions = codec.json_schema()["$defs"]
        # An alias has no marker of its own. It needs whichever flag brings it into the schema.
        self.brought_by = {
            flag: Codec(codec.types, features=[flag, PROTOCOL_V2]).json_schema()["$defs"] for flag in FLAGS
        }

    def render(self, title: str) -> str:
        types = [f"### {name}\n\n{body}" for name in sorted(self.catalog.types) if (body := self.entry(name))]
        introduction = (
            f"The types of `acp_schema.v{self.codec.version}`, written by `nox -s generate`. An object with "
            "`meta` carries custom data there, as `_meta`. [Leniency and errors](../leniency.md) explains "
            "*lenient*, *skips bad items* and `UNSET`. A *shared* type is the same in both versions, so one "
            "value serves either. Only a *positional* field may be given without its name."
        )
        methods = table(["Method", "Handled by", "Params", "Result", "Needs"], list(self.methods()))
        return "\n\n".join([f"# {title}", introduction, "## Methods", methods, "## Types", *types]) + "\n"

    def methods(self) -> Iterator[list[str]]:
        for method in sorted(self.codec.types.METHODS, key=lambda method: (method.name, method.side)):
            if self.build.has_method(method):
                result = link(method.result) if method.result else "none: a notification"
                side = "either side" if method.side == "protocol" else method.side
                yield [f"`{method.name}`", side, link(method.params), result, self.flags(method.params)]

    def flags(self, name: str) -> str:
        declared = self.catalog.types[name]
        if isinstance(declared, type):
            return " and ".join(code(gate.flags, " or ") for gate in markers_of(declared, markers.Requires))
        if name in self.brought_by[PROTOCOL_V2]:
            return ""
        return code((flag for flag, definitions in self.brought_by.items() if name in definitions), " or ")

    def entry(self, name: str) -> str:
        """Nothing for a type that the build lacks, or for an envelope."""
        declared, description = self.catalog.types[name], self.catalog.describe(name)
        if not description or not (
            self.build.has(declared) if attrs.has(declared) else name in self.definitions
        ):
            return ""
        facts = [(flags := self.flags(name)) and f"Needs {flags}.", self.sharing(name), self.result(name)]
        parts = [description, " ".join(filter(None, facts))]
        if attrs.has(declared):
            tags = (
                f"{json.dumps(tag.key)}: {json.dumps(tag.value)}" for tag in markers_of(declared, markers.Tag)
            )
            parts.append((shown := code(tags)) and f"In a union: {shown}.")
            layout = self.build.layout(declared)
            rows = [self.row(declared, field) for field in [*layout.fields, *filter(None, [layout.extra])]]
            parts.append(table(["Field", "Key", "Type", "Default", "Notes"], rows) if rows else "")
        else:
            parts.append(f"Type: {self.spelt_out(shapes.shape_of(declared))}.")
        return "\n\n".join(filter(None, parts))

    def sharing(self, name: str) -> str:
        is_shared = getattr(self.other_version, name, None) == self.catalog.types[name]
        return f"*Shared* with v{self.other_version.PROTOCOL_VERSION}." * is_shared

    def result(self, name: str) -> str:
        """For the params of a request, or one of their variants."""
        for params, result in self.results.items():
            if result and self.catalog.types[name] in (whole := self.catalog.types[params], *get_args(whole)):
                return f"Result: {link(result)}."
        return ""

    def row(self, cls: type, field: Field) -> list[str]:
        if field.default is attrs.NOTHING:
            default = "required"
        else:
            default = f"`{field.factory() if field.factory else field.default!r}`"
        facts = ["positional"] * (not attrs.fields_dict(cls)[field.name].kw_only)
        facts += [words for switch, words in LENIENCY.items() if field.has(switch)]
        facts += ["skips bad items"] * getattr(shapes.bare(field.shape), "skips_invalid", False)
        facts += ["required on the wire"] * field.has(markers.Required)
        notes = [
            field.gate and f"Needs {code(field.gate.flags, ' or ')}.",
            facts and f"*{', '.join(facts).capitalize()}.*",
            field.name != "meta" and field_docstring(cls, field.name),
        ]
        key = "" if field.has(markers.ExtraKeys) else f"`{field.key}`"
        return [f"`{field.name}`", key, self.named(field.shape), default, " ".join(filter(None, notes))]

    def named(self, shape: Shape) -> str:
        match shape:
            case shapes.Marked(_, markers.Named(name=name)):
                return link(name)
            case shapes.Variants(classes):
                return link(self.catalog.union_name(classes))
        return self.spelt_out(shape)

    def spelt_out(self, shape: Shape) -> str:
        match shape:
            case shapes.Scalar(kind):
                return kind.__name__
            case shapes.Integer(bounds):
                return f"int ({bounds.width})"
            case shapes.Choice(values):
                return code(map(json.dumps, values)) + " or any other string" * shape.open
            case shapes.Free(object_only):
                return "JSON object" if object_only else "any JSON"
            case shapes.Array(item):
                return f"list of {self.named(item)}"
            case shapes.Map(value):
                return f"dict of {self.named(value)}"
            case shapes.Nullable(inner):
                return f"{self.named(inner)} or None"
            case shapes.Alternatives(members):
                return " or ".join(map(self.named, members))
            case shapes.Marked(inner, markers.Length(low=low, high=high)):
                return f"{self.named(inner)} (length {low} {f'to {high}' if high else 'or more'})"
            case shapes.Marked(inner, markers.SchemaOnly(keywords=keywords)):
                stated = code(f"{keyword}: {value}" for keyword, value in keywords.items())
                return f"{self.named(inner)} ({stated}, not enforced)"
            case shapes.Marked(inner, _):
                return self.spelt_out(inner)
        return " or ".join(link(cls.__name__) for cls in shapes.classes_in(shape) if self.build.has(cls))
