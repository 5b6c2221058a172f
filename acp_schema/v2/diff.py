"""Changes to files."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

from attrs import field

from acp_schema._model.markers import (
    Custom,
    Extra,
    Inline,
    Lenient,
    Named,
    OtherTag,
    Shared,
    ShouldHaveItems,
    Sifted,
    Tag,
)
from acp_schema._model.wire import Extensible, wire
from acp_schema.v2.content import AbsolutePath, MediaType

__all__ = [
    "AddDiffChange",
    "CopyDiffChange",
    "DeleteDiffChange",
    "Diff",
    "DiffChange",
    "DiffFileType",
    "DiffPatch",
    "DiffPatchFormat",
    "DiffPathChange",
    "DiffPathPairChange",
    "ModifyDiffChange",
    "MoveDiffChange",
    "OtherDiffChange",
]

DiffFileType: TypeAlias = Annotated[
    Literal["text", "binary", "directory", "symlink"] | Custom, Named("DiffFileType")
]
"""What is at a changed path."""

DiffPatchFormat: TypeAlias = Annotated[Literal["git_patch"] | Custom, Named("DiffPatchFormat")]
"""The syntax of a patch."""


@wire(Shared)
class _Change(Extensible):
    file_type: Lenient[DiffFileType | None] = None
    mime_type: Lenient[MediaType | None] = None


@wire
class DiffPathChange(_Change):
    """A change at one path. Build one of its subclasses, which say what happened."""

    path: AbsolutePath


@wire
class DiffPathPairChange(_Change):
    """A change from one path to another. Build one of its subclasses, which say what happened."""

    old_path: AbsolutePath
    path: AbsolutePath


@wire(Tag("operation", "add"), Inline)
class AddDiffChange(DiffPathChange):
    """A file was created."""


@wire(Tag("operation", "delete"), Inline)
class DeleteDiffChange(DiffPathChange):
    """A file was removed."""


@wire(Tag("operation", "modify"), Inline)
class ModifyDiffChange(DiffPathChange):
    """A file was edited."""


@wire(Tag("operation", "move"), Inline)
class MoveDiffChange(DiffPathPairChange):
    """A file was moved."""


@wire(Tag("operation", "copy"), Inline)
class CopyDiffChange(DiffPathPairChange):
    """A file was copied."""


@wire(OtherTag("operation"))
class OtherDiffChange(_Change):
    """A change of an unknown kind."""

    operation: str
    extra: Extra = field(factory=dict)


DiffChange: TypeAlias = (
    AddDiffChange | DeleteDiffChange | ModifyDiffChange | MoveDiffChange | CopyDiffChange | OtherDiffChange
)
"""What happened to one file."""


@wire
class DiffPatch(Extensible):
    """The changes as text, for display."""

    format: DiffPatchFormat
    text: str


@wire(Tag("type", "diff"))
class Diff(Extensible):
    """The files that a tool changed."""

    changes: ShouldHaveItems[Sifted[Sequence[DiffChange]]]
    patch: Lenient[DiffPatch | None] = None
