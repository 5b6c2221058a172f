"""The schemas of the wire types. A type enters `$defs` when something that the build has refers to it."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

import attrs

from acp_schema._model import markers, shapes
from acp_schema._model.build import Build
from acp_schema._model.docstrings import field_docstring
from acp_schema._model.rules import Needs, OptionalTag, Scoped
from acp_schema._model.shapes import Field, Shape
from acp_schema._model.tagging import tagging_of
from acp_schema._model.wire import markers_of, own_markers
from acp_schema._schema.catalog import Catalog

Schema: TypeAlias = dict[str, Any]

_SCALARS: dict[type, Schema] = {
    str: {"type": "string"},
    bool: {"type": "boolean"},
    float: {"type": "number", "format": "double"},
}


def object_of(properties: Schema, required: Iterable[str] | None = None) -> Schema:
    """An object with these properties, all of them required unless `required` says which."""
    keys = list(properties if required is None else required)
    return (
        {"type": "object"}
        | ({"properties": properties} if properties else {})
        | ({"required": keys} if keys else {})
    )


def nullable(schema: Schema) -> Schema:
    if "type" in schema:
        return schema | {"type": [schema["type"], "null"]}
    return schema and {"anyOf": [*schema.get("anyOf", [schema]), {"type": "null"}]}


def _tagged(key: str, tag: str) -> Schema:
    return object_of({key: {"type": "string", "const": tag}})


def _none_of(key: str, tags: Iterable[str]) -> Schema:
    return {"not": {"anyOf": [_tagged(key, tag) for tag in tags]}}


def _extensible(schema: Schema) -> Schema:
    """Wrap a reference, since some tools ignore whatever stands beside one."""
    return {"allOf": [schema]} if "$ref" in schema else schema


def _shared_base(cls: type) -> type | None:
    return next((base for base in cls.__mro__ if markers.Shared in own_markers(base)), None)


class Definitions:
    def __init__(self, build: Build, unstructure: Callable[[Any], Any]) -> None:
        self._unstructure = unstructure
        self._build = build
        self._catalog = Catalog(build.types)
        self.defs: dict[str, Schema] = {}

    def named(self, name: str) -> Schema:
        return self.of(shapes.shape_of(self._catalog.types[name]))

    def define(self, name: str, make: Callable[[], Schema], description: str = "") -> Schema:
        if name not in self.defs:
            self.defs[name] = {"description": description or self._catalog.describe(name)}
            self.defs[name] |= _extensible(make())
        return {"$ref": f"#/$defs/{name}"}

    def of(self, shape: Shape) -> Schema:
        match shape:
            case shapes.Scalar(kind):
                return dict(_SCALARS[kind])
            case shapes.Integer(bounds):
                # The format implies the bounds, which the protocol states only in these cases.
                low = {"minimum": bounds.low} if bounds.low >= 0 else {}
                high = {"maximum": bounds.high} if bounds.width == "uint16" else {}
                return {"type": "integer", "format": bounds.width} | low | high
            case shapes.Choice(values):
                members = [{"type": "string", "const": value} for value in values]
                return {"anyOf": [*members, {"type": "string"}]} if shape.open else {"oneOf": members}
            case shapes.Free(object_only):
                return {"type": "object", "additionalProperties": True} if object_only else {}
            case shapes.Array(item):
                return {"type": "array", "items": self.of(item)}
            case shapes.Map(value):
                return {"type": "object", "additionalProperties": self.of(value)}
            case shapes.Nullable(inner):
                return nullable(self.of(inner))
            case shapes.Alternatives(options):
                return {"anyOf": [self.of(option) for option in options]}
            case shapes.Object(cls):
                return self.define(cls.__name__, lambda: self._class(cls))
            case shapes.Variants(classes):
                return self.define(self._catalog.union_name(classes), lambda: self._union(classes))
            case shapes.Marked(inner, marker):
                return self._marked(inner, marker)
            case shapes.Foreign():
                return {}

    def _marked(self, inner: Shape, marker: markers.Marker) -> Schema:
        match marker:
            case markers.Named(name=name):
                return self.define(name, lambda: self.of(inner))
            case markers.Length(low=low, high=high):
                unit = "Items" if isinstance(inner, shapes.Array) else "Length"
                return self.of(inner) | {f"min{unit}": low} | ({} if high is None else {f"max{unit}": high})
            case markers.KnownForms(forms=forms):
                known = filter(None, (self._known_form(form, inner) for form in forms))
                return {"anyOf": [*known, self.of(inner)]}
        assert isinstance(marker, markers.SchemaOnly)
        return self.of(inner) | self._keywords(marker.keywords)

    def _known_form(self, form: Any, general: Shape) -> Schema | None:
        if isinstance(form, tuple):
            constant, gate = form
            is_on = gate is None or gate.met_by(self._build.features)
            return self.of(general) | {"const": int(constant)} if is_on else None
        return None if attrs.has(form) and not self._build.has(form) else self.of(shapes.shape_of(form))

    def _keywords(self, keywords: Schema) -> Schema:
        """A copy of literal keywords, with a reference for each class among them."""

        def copy(value: Any) -> Any:
            if isinstance(value, type):
                return self.of(shapes.Object(value))
            if isinstance(value, list):
                return list(value)
            return self._keywords(value) if isinstance(value, dict) else value

        return {key: copy(value) for key, value in keywords.items()}

    def _property(self, cls: type, field: Field) -> Schema:
        description = field_docstring(cls, field.name)
        schema = ({"description": description} if description else {}) | _extensible(self.of(field.shape))
        shape = shapes.bare(field.shape)
        hints = {
            "x-deserialize-default-on-error": field.has(markers.DefaultOnError),
            "x-deserialize-default-on-null": field.has(markers.DefaultOnNull),
            "x-deserialize-skip-invalid-items": isinstance(shape, shapes.Array) and shape.skips_invalid,
        }
        schema |= {hint: True for hint, applies in hints.items() if applies}
        if not field.required and field.omission == "never":
            schema["default"] = self._unstructure(field.factory() if field.factory else field.default)
        return schema

    def _object(self, cls: type, without: Iterable[type | None] = ()) -> Schema:
        """The fields of `cls`, less those that the classes in `without` account for."""
        taken = {field.key for other in without if other for field in shapes.fields_of(other)}
        fields = [field for field in self._build.layout(cls).fields if field.key not in taken]
        properties = {field.key: self._property(cls, field) for field in fields}
        return object_of(properties, [field.key for field in fields if field.required])

    def _class(self, cls: type) -> Schema:
        if self._catalog.has_definition(base := cls.__bases__[0]):
            return self.of(shapes.Object(base))
        layout, shared = self._build.layout(cls), _shared_base(cls)
        match layout.rule:
            case Scoped(scopes=scopes, exclusive=exclusive):
                schema = self._object(cls, [shared, *scopes])
                schema["oneOf" if exclusive else "anyOf"] = [
                    self.of(shapes.Object(scope)) for scope in scopes
                ]
                if layout.extra:
                    schema["unevaluatedProperties"] = True
            case OptionalTag() as rule:
                schema = self._optionally_tagged(cls, rule)
            case Needs(key=key, companion=companion):
                condition, consequence = (
                    {"properties": {name: {"type": "string"}}, "required": [name]}
                    for name in (key, companion)
                )
                schema = self._object(cls) | {"if": condition, "then": consequence}
            case _:
                schema = self._object(cls, [shared])
                if layout.extra and layout.fields:
                    schema["additionalProperties"] = True
        for marker in markers_of(cls, markers.SchemaOnly):
            schema |= self._keywords(marker.keywords)
        return schema

    def _optionally_tagged(self, cls: type, rule: OptionalTag) -> Schema:
        schema = self._object(cls, [rule.payload])
        del schema["properties"][rule.key]["anyOf"]
        schema["properties"][rule.key]["type"] = ["string", "null"]
        detail = {"allOf": [self.of(shapes.Object(rule.payload))]}
        known = [_tagged(rule.key, tag) | (detail if tag == rule.detail else {}) for tag in rule.known]
        other = object_of({rule.key: {"type": "string"}}) | _none_of(rule.key, rule.known)
        absent = object_of({rule.key: {"type": "null"}}, required=())
        return schema | {"anyOf": [*known, other | {"additionalProperties": True}, absent]}

    def _union(self, classes: tuple[type, ...]) -> Schema:
        tagging = tagging_of(classes)
        if tagging is None:
            return {"anyOf": [self._variant(cls) for cls in classes]}
        owners = self._build.enabled_owners(tagging)
        options = []
        for tag, group in owners.items():
            payload = self._variant(group[0]) if len(group) == 1 else self.of(shapes.Variants(group))
            option, payload = _tagged(tagging.key, tag), _extensible(payload)
            option["properties"] |= payload.pop("properties", {})
            option["required"] += payload.pop("required", [])
            options.append(option | payload)
        if tagging.catch_all:
            options.append(self._variant(tagging.catch_all) | _none_of(tagging.key, owners))
        if tagging.untagged:
            options.append(self._variant(tagging.untagged[0]))
        shared = _shared_base(classes[0])
        keyword = "anyOf" if tagging.catch_all or tagging.untagged else "oneOf"
        return (self._object(shared) if shared else {}) | {keyword: options}

    def _variant(self, cls: type) -> Schema:
        if self._catalog.has_definition(cls):
            return _extensible(self.of(shapes.Object(cls)))
        return {"title": cls.__name__, "description": self._catalog.describe(cls.__name__)} | _extensible(
            self._class(cls)
        )
