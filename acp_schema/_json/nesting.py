"""Follows the brackets of JSON text without parsing it."""

from itertools import accumulate

_SLICE = 64 * 1024
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_ALL_BUT_STRUCTURE = bytes(set(range(256)).difference(b'[{]}"'))


class Nesting:
    """Takes the text in any pieces, in linear time and constant memory. It need not be valid."""

    def __init__(self, text: bytes = b"") -> None:
        self.deepest = 0
        self._depth = 0
        self._times_closed = 0
        self._in_string = False
        self._open_escape = b""
        self.feed(text)

    @property
    def is_whole(self) -> bool:
        """Whether the first bracket has been closed, and by the last."""
        return self._times_closed == 1 and self._depth == 0 and not self._in_string

    def feed(self, text: bytes | bytearray) -> None:
        for start in range(0, len(text), _SLICE):
            piece = self._open_escape + text[start : start + _SLICE]
            piece = piece.replace(b"\\\\", b"").replace(b'\\"', b"")
            self._open_escape = b"\\" if piece.endswith(b"\\") else b""
            parts = piece.translate(_STEPS, _ALL_BUT_STRUCTURE).split(b'"')
            steps = memoryview(b"".join(parts[self._in_string :: 2])).cast("b")
            self._in_string ^= len(parts) % 2 == 0
            if depths := list(accumulate(steps, initial=self._depth))[1:]:
                self._depth = depths[-1]
                self._times_closed += depths.count(0)
                self.deepest = max(self.deepest, *depths)
