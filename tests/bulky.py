"""Wide, long and deep JSON values, for the sweep and the fuzzer. `choose` is a `random.Random`."""

from string import ascii_uppercase

LONGEST_DOUBLE = -2.2250738585072014e-308
LONG_INTEGER = -1234567890123456789
SCALARS = [LONGEST_DOUBLE, LONG_INTEGER, 2**64 - 1, -999_999_999, -1_000_000_000, 0, 0.5, False, None]
KEYS = ["", "k", "kk", "\x01", "\x01\x01", '""', "é", "key"]
ODDITIES = [2**64 + 1, -(10**40), 1e300, "\ud83d", "\u2028", [], {}]
_LETTERS = ["x", "x", "\x01", '"', "é", "😀"]
_DEEPEST = 230
"""With the levels that the other shapes and a message add, this is within the limit on nesting."""


def buffer_size(doublings):
    """The size of orjson's output buffer, which starts as 4 KiB less the struct of a `bytes` object."""
    return 4056 << doublings


def wrapped(value, levels, key=None):
    """`value` in arrays or, given a key, in objects."""
    for _ in range(levels):
        value = [value] if key is None else {key: value}
    return value


def _padding(room, left, punctuation):
    """Strings that use all but `left` of `room` bytes, none of which makes orjson reserve more than that.

    A control character reserves 8 bytes and uses 6, so a few strings of falling length get there.
    """
    texts = []
    while room - left > 200:
        count = min((left - 30) // 2, (room - left - 100) // 6)
        texts.append("\x01" * count)
        left += 6 * count + punctuation
    return ["x" * (room - left - punctuation), *reversed(texts)]


def brimming_object(room, left, key, scalar):
    """An object whose last key starts `left` bytes, 32 or more, before the end of `room`."""
    texts = _padding(room - len("{"), left, len('"A":"",'))
    return {**dict(zip(ascii_uppercase, texts, strict=False)), key: scalar}


def brimming_array(room, left, scalars):
    """An array whose `scalars` start `left` bytes, 32 or more, before the end of `room`."""
    return [*_padding(room - len("["), left, len('"",')), *scalars]


def bulky(choose, size):
    """A value of any shape, whose JSON has up to a few times `size` bytes."""
    return choose.choice([_wide, _long, _deep, _stairs, _brimming, _tree])(choose, size)


def _up_to(choose, most):
    """Small numbers are as likely as large ones."""
    return int(max(most, 1) ** choose.random())


def _leaf(choose):
    return choose.choice(ODDITIES if choose.random() < 0.05 else SCALARS)


def _long(choose, size):
    return choose.choice(_LETTERS) * choose.randrange(size // 2 + 1)


def _wide(choose, size):
    length = _up_to(choose, min(size, 1000))
    texts = [choose.choice(_LETTERS) * length] * choose.choice([0, choose.randrange(size // length + 1)])
    items = texts + [_leaf(choose)] * choose.choice([0, _up_to(choose, size // 20), size // 20])
    return items if choose.random() < 0.7 else {f"{index:x}": item for index, item in enumerate(items)}


def _deep(choose, size):
    core = choose.choice([_wide, _long, _brimming])(choose, size)
    return wrapped(core, _up_to(choose, _DEEPEST), choose.choice([None, choose.choice(KEYS)]))


def _stairs(choose, size):
    """Each level has scalars behind a child that has used up the level's reservation."""
    value, levels = [], _up_to(choose, _DEEPEST)
    run = [_leaf(choose)] * choose.randrange(size // 20 // levels + 2)
    for _ in range(levels):
        value = [value, *run]
    return value


def _brimming(choose, size):
    room = buffer_size(choose.randrange((size // 4096).bit_length() + 1)) - choose.randrange(300)
    left = choose.randrange(32, 100)
    if choose.random() < 0.5:
        return brimming_array(room, left, [_leaf(choose)] * _up_to(choose, 20))
    return brimming_object(room, left, choose.choice(KEYS), _leaf(choose))


def _tree(choose, size, levels=9):
    if size < 50 or not levels:
        return _leaf(choose)
    if levels < 9 and choose.random() < 0.3:
        return choose.choice([_wide, _long])(choose, size)
    count = choose.randrange(1, 5)
    items = [_tree(choose, size // count, levels - 1) for _ in range(count)]
    return items if choose.random() < 0.4 else dict(zip(choose.sample(KEYS, count), items, strict=True))
