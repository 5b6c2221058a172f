"""Content blocks: what prompts, replies and tool output are made of."""

from typing import Annotated, Literal, TypeAlias

from attrs import field

from acp_schema._common.content import TextBlock
from acp_schema._model.markers import Int64, Lenient, Named, Sifted, Tag
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "Annotations",
    "AudioContent",
    "BlobResourceContents",
    "ContentBlock",
    "EmbeddedResource",
    "EmbeddedResourceResource",
    "ImageContent",
    "ResourceLink",
    "Role",
    "TextContent",
    "TextResourceContents",
]

Role: TypeAlias = Annotated[Literal["assistant", "user"], Named("Role")]
"""A party to the conversation."""


@wire
class Annotations(Extensible):
    """Hints on how to treat a block."""

    audience: Lenient[Sifted[list[Role]] | None] = None
    last_modified: Lenient[str | None] = None
    priority: Lenient[float | None] = None
    """Higher means more important."""


@wire(Tag("type", "text"))
class TextContent(TextBlock):
    """Text, plain or Markdown."""

    annotations: Lenient[Annotations | None] = None


@wire(Tag("type", "image"))
class ImageContent(Extensible):
    """A picture."""

    data: str
    """In base64."""
    mime_type: str
    uri: Lenient[str | None] = None
    annotations: Lenient[Annotations | None] = None


@wire(Tag("type", "audio"))
class AudioContent(Extensible):
    """A sound."""

    data: str
    """In base64."""
    mime_type: str
    annotations: Lenient[Annotations | None] = None


@wire(Tag("type", "resource_link"))
class ResourceLink(Extensible):
    """Points to something, such as a file, that the receiver can fetch."""

    name: str
    uri: str
    title: Lenient[str | None] = None
    description: Lenient[str | None] = None
    mime_type: Lenient[str | None] = None
    size: Lenient[Int64 | None] = None
    """In bytes."""
    annotations: Lenient[Annotations | None] = None


@wire
class TextResourceContents(Extensible):
    """A resource that is text."""

    text: str
    uri: str
    mime_type: Lenient[str | None] = None


@wire
class BlobResourceContents(Extensible):
    """A resource that is binary."""

    blob: str
    """In base64."""
    uri: str
    mime_type: Lenient[str | None] = None


EmbeddedResourceResource: TypeAlias = TextResourceContents | BlobResourceContents
"""The body of an embedded resource. Where both would fit, it is text."""


@wire(Tag("type", "resource"))
class EmbeddedResource(Extensible):
    """A resource that is sent whole."""

    resource: EmbeddedResourceResource = field(kw_only=False)
    annotations: Lenient[Annotations | None] = None


ContentBlock: TypeAlias = TextContent | ImageContent | AudioContent | ResourceLink | EmbeddedResource
"""One piece of content."""
