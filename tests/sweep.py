"""Passes sizes and shapes of JSON along every route, aimed at the edges of the rules in `_json/writing.py`.

Run it under `PYTHONMALLOC=debug`, which ends the process at the first write past a buffer. The arguments
are `v1` or `v2`, and a seed. It names each route as it starts on it, and then counts the values passed.
"""

import random
import sys
from importlib import import_module
from itertools import product

from bulky import (
    KEYS,
    LONG_INTEGER,
    LONGEST_DOUBLE,
    brimming_array,
    brimming_object,
    buffer_size,
    bulky,
    wrapped,
)
from carriers import deepest, others

from acp_schema._json.writing import WIDEST, suits_orjson

LEFT = range(32, 60)
"""Bytes before the end of the buffer. The shortest keys reserve 32, 40 and 48, and so just fit or do not."""
MOST_LEVELS = max(levels for levels in range(40) if suits_orjson([wrapped({}, levels, "kk")]))
"""As many as may stand above an object that still goes to orjson."""


def room_in(carrier, types, levels, doublings):
    """The bytes from where a value starts, `levels` down, to the end of orjson's buffer."""
    probe = ["probe"] if carrier.takes == "flat array" else {"probe": ""}
    written = carrier.carry(types, wrapped(probe, levels, "kk"))
    start = written.index(b'"probe"') - 1
    return buffer_size(doublings) - (start - written.index(carrier.behind) - len(carrier.behind))


def at_the_brim(carrier, types, levels, doublings, endings):
    """Each last key and scalar, moved across the end of the buffer byte by byte."""
    room = room_in(carrier, types, levels, doublings)
    for (key, scalar), left in product(endings, LEFT):
        yield wrapped(brimming_object(room, left, key, scalar), levels, "kk")


def numbers_behind_strings(carrier, types, doublings):
    levels = 0 if carrier.takes == "flat array" else 1
    room = room_in(carrier, types, levels, doublings)
    for left in LEFT[::3]:
        yield wrapped(brimming_array(room, left, [LONGEST_DOUBLE, LONG_INTEGER]), levels, "kk")


def at_every_edge(carrier, types, choose):
    endings = [*product(KEYS, [LONGEST_DOUBLE]), *product(KEYS[:2], [-999_999_999, LONG_INTEGER, False])]
    yield from at_the_brim(carrier, types, MOST_LEVELS, 0, endings)
    for doublings, levels in enumerate([MOST_LEVELS + 1, MOST_LEVELS, 60]):
        yield from at_the_brim(
            carrier, types, levels, doublings, [("", -999_999_999), ("kk", LONGEST_DOUBLE)]
        )
    for width in (WIDEST, WIDEST + 1):
        yield {"": [0] * width}
    yield from at_some_edges(carrier, types, choose)


def at_some_edges(carrier, types, choose):
    is_flat = carrier.takes.startswith("flat")
    if carrier.takes != "flat object":
        yield from numbers_behind_strings(carrier, types, choose.randrange(3))
    if carrier.takes != "flat array":
        yield from at_the_brim(carrier, types, 0, choose.randrange(2), [("", LONGEST_DOUBLE)])
    if not is_flat:
        yield from at_the_brim(carrier, types, MOST_LEVELS, 0, [(choose.choice(KEYS), LONGEST_DOUBLE)])
        for size in [4_000] * 8 + [20_000] * 3 + [100_000]:
            value = bulky(choose, size)
            yield value if carrier.takes == "anything" else {choose.choice(KEYS): value}


def main(version, seed):
    types, choose, count = import_module(f"acp_schema.{version}"), random.Random(seed), 0
    for carriers, values in ((deepest(types), at_every_edge), (others(types), at_some_edges)):
        for carrier in carriers:
            print(carrier.name, flush=True)
            for value in values(carrier, types, choose):
                carrier.carry(types, value)
                count += 1
    print(count)


if __name__ == "__main__":
    main(*sys.argv[1:])
