"""Content blocks: what prompts, replies and tool output are made of."""

from typing import Annotated, Literal, TypeAlias

from attrs import field

from acp_schema._common.content import TextBlock
from acp_schema._model.features import SKILLS
from acp_schema._model.markers import (
    Base64,
    Custom,
    Lenient,
    Named,
    OtherTag,
    Requires,
    SchemaOnly,
    Sifted,
    Tag,
    UInt64,
    Uri,
)
from acp_schema._model.wire import Extensible, OtherType, wire

__all__ = [
    "AbsolutePath",
    "Annotations",
    "AudioContent",
    "BlobResourceContents",
    "ContentBlock",
    "EmbeddedResource",
    "EmbeddedResourceResource",
    "Icon",
    "IconTheme",
    "ImageContent",
    "MediaType",
    "OtherContentBlock",
    "ResourceLink",
    "Role",
    "SkillReference",
    "TextContent",
    "TextResourceContents",
]

AbsolutePath: TypeAlias = Annotated[str, Named("AbsolutePath")]
"""A path from the root of a file system. It is not checked, since the peer's system may differ."""

MediaType: TypeAlias = Annotated[str, Named("MediaType")]
"""A MIME type, such as `image/png`."""

Role: TypeAlias = Annotated[Literal["assistant", "user"] | Custom, Named("Role")]
"""A party to the conversation."""

IconTheme: TypeAlias = Annotated[Literal["light", "dark"] | Custom, Named("IconTheme")]
"""The background that an icon was drawn for."""


@wire
class Annotations(Extensible):
    """Hints on how to treat a block."""

    audience: Lenient[Sifted[list[Role]] | None] = None
    last_modified: Lenient[str | None] = None
    priority: Lenient[Annotated[float, SchemaOnly(minimum=0, maximum=1)] | None] = None
    """From 0, for something optional, to 1, for something vital."""


@wire(Tag("type", "text"))
class TextContent(TextBlock):
    """Text, plain or Markdown."""

    annotations: Lenient[Annotations | None] = None


@wire(Tag("type", "image"))
class ImageContent(Extensible):
    """A picture."""

    data: Base64
    mime_type: MediaType
    uri: Lenient[Uri | None] = None
    annotations: Lenient[Annotations | None] = None


@wire(Tag("type", "audio"))
class AudioContent(Extensible):
    """A sound."""

    data: Base64
    mime_type: MediaType
    annotations: Lenient[Annotations | None] = None


@wire
class Icon(Extensible):
    """A small picture that stands for a resource."""

    src: Uri
    mime_type: Lenient[MediaType | None] = None
    sizes: Lenient[Sifted[list[str]] | None] = None
    """Such as `48x48`, or `any` for one that scales."""
    theme: Lenient[IconTheme | None] = None


@wire(Tag("type", "resource_link"))
class ResourceLink(Extensible):
    """Points to something, such as a file, that the receiver can fetch."""

    name: str
    uri: Uri
    title: Lenient[str | None] = None
    description: Lenient[str | None] = None
    icons: Lenient[Sifted[list[Icon]] | None] = None
    mime_type: Lenient[MediaType | None] = None
    size: Lenient[UInt64 | None] = None
    """In bytes."""
    annotations: Lenient[Annotations | None] = None


@wire
class TextResourceContents(Extensible):
    """A resource that is text."""

    text: str
    uri: Uri
    mime_type: Lenient[MediaType | None] = None


@wire
class BlobResourceContents(Extensible):
    """A resource that is binary."""

    blob: Base64
    uri: Uri
    mime_type: Lenient[MediaType | None] = None


EmbeddedResourceResource: TypeAlias = TextResourceContents | BlobResourceContents
"""The body of an embedded resource. Where both would fit, it is text."""


@wire(Tag("type", "resource"))
class EmbeddedResource(Extensible):
    """A resource that is sent whole."""

    resource: EmbeddedResourceResource = field(kw_only=False)
    annotations: Lenient[Annotations | None] = None


@wire(Tag("type", "skill"), Requires(SKILLS))
class SkillReference(Extensible):
    """Calls on one of the agent's skills."""

    name: str


@wire(OtherTag("type"))
class OtherContentBlock(OtherType):
    """A block of an unknown kind."""


ContentBlock: TypeAlias = (
    TextContent
    | ImageContent
    | AudioContent
    | ResourceLink
    | EmbeddedResource
    | SkillReference
    | OtherContentBlock
)
"""One piece of content."""
