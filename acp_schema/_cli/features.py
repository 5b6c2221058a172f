"""`acp-schema features`: what each flag gates, read from the declarations."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator
from types import ModuleType

import attrs

from acp_schema import v1, v2
from acp_schema._model import shapes
from acp_schema._model.features import FLAGS, PROTOCOL_V2, UMBRELLA
from acp_schema._model.markers import Requires
from acp_schema._model.wire import markers_of
from acp_schema._schema.catalog import Catalog


def describe_features(enabled: frozenset[str]) -> Iterator[str]:
    versions: defaultdict[tuple[str, str], defaultdict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for types in (v1, v2):
        for gate, kind, name in _gated_items(types):
            for flag in gate.flags:
                versions[flag, kind][name].add(f"v{types.PROTOCOL_VERSION}")
    for flag, summary in FLAGS.items():
        yield f"{flag}{' (on)' if flag in enabled else ''}\n  {summary}"
        for kind in ("methods", "fields", "types"):
            found = sorted(versions[flag, kind].items())
            names = [name if len(where) == 2 else f"{min(where)}:{name}" for name, where in found]
            if names:
                yield textwrap.fill(
                    f"{kind}: {', '.join(names)}", 100, initial_indent="  ", subsequent_indent="    "
                )
        yield ""
    yield f"{UMBRELLA}\n  Every flag but {PROTOCOL_V2}"


def _gated_items(types: ModuleType) -> Iterator[tuple[Requires, str, str]]:
    declared = Catalog(types).types
    for method in types.METHODS:
        first, *_ = shapes.classes_in(shapes.shape_of(declared[method.params]))
        yield from ((gate, "methods", method.name) for gate in markers_of(first, Requires))
    for name, cls in declared.items():
        if isinstance(cls, type) and attrs.has(cls):
            yield from ((gate, "types", name) for gate in markers_of(cls, Requires))
            yield from ((f.gate, "fields", f"{name}.{f.key}") for f in shapes.fields_of(cls) if f.gate)
