"""Content that arrives in chunks, kept so that adding to it and reading its text are both cheap."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeAlias

from acp_schema._common.content import TextBlock
from acp_schema._model.wire import unknown_keys

if TYPE_CHECKING:
    from acp_schema import v1, v2

Block: TypeAlias = "v1.ContentBlock | v2.ContentBlock"


class Blocks:
    """A list of blocks that ends in a run of plain text, which is kept as strings alone."""

    def __init__(self) -> None:
        # Text that nobody has read yet. It is always the same list, since a transcript adds to it too.
        self.unread: list[str] = []
        self.run_class: Any = None
        self._closed: list[Block] = []
        self._text = ""
        self._run_start = 0

    def text(self) -> str:
        if self.unread:
            # CPython grows a string in place only if a local name is its sole reference.
            text, self._text = self._text, ""
            text += "".join(self.unread)
            self._text = text
            self.unread.clear()
        return self._text

    def content(self) -> list[Block]:
        return [*self._closed, *self._run()]

    def append(self, block: Any) -> None:
        is_text = isinstance(block, TextBlock)
        if not is_text or block.annotations is not None or block.meta is not None or unknown_keys(block):
            self._append_whole(block)
            return
        self.run_class = type(block)
        self.unread.append(block.text)

    def replace(self, blocks: Iterable[Block]) -> None:
        self.unread.clear()
        self.run_class, self._closed, self._text, self._run_start = None, [], "", 0
        for block in blocks:
            self._append_whole(block)

    def _run(self) -> list[Block]:
        return [self.run_class(self.text()[self._run_start :])] if self.run_class else []

    def _append_whole(self, block: Block) -> None:
        self._closed += [*self._run(), block]
        self.run_class = None
        if isinstance(block, TextBlock):
            self.unread.append(block.text)
        self._run_start = len(self.text())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blocks) and self.content() == other.content()

    def __repr__(self) -> str:
        return repr(self.content())
