"""Plain JSON for any wire type, which the SDK's stricter reading of URIs and times accepts too."""

from acp_schema._model import markers, shapes
from acp_schema._model.tagging import tags_of

TEXTS = {"uri": "https://example.com/a", "date-time": "2026-01-02T03:04:05Z"}


def sample(shape, text="abcd"):
    """A value that is neither null nor an empty list."""
    match shape:
        case shapes.Scalar(kind):
            return {str: text, bool: True, float: 0.5}[kind]
        case shapes.Integer():
            return 1
        case shapes.Choice(values):
            return values[0]
        case shapes.Free():
            return {"kept": 1, "cleared": None}
        case shapes.Array(item):
            return [sample(item)]
        case shapes.Map(value):
            return {"key": sample(value)}
        case shapes.Marked(inner, markers.SchemaOnly(keywords=keywords)):
            return sample(inner, TEXTS.get(keywords.get("format"), text))
        case shapes.Nullable(inner) | shapes.Marked(inner, _) | shapes.Alternatives([inner, *_]):
            return sample(inner, text)
    inner = least(next(shapes.classes_in(shape)))
    inner.pop("sessionUpdate", None)  # An update has this tag only directly under a notification.
    return inner


def least(cls):
    """An object with its tags and its required keys."""
    required = {field.key: sample(field.shape) for field in shapes.fields_of(cls) if field.required}
    return dict(tags_of(cls)) | required
