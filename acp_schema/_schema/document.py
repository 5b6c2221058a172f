"""The whole schema: the JSON-RPC envelopes around the types, and the table of methods."""

from collections.abc import Callable
from typing import Any

from acp_schema._model.build import Build
from acp_schema._model.methods import Method
from acp_schema._schema.definitions import Definitions, Schema, nullable, object_of

# The envelopes are named for who sends them, and a proxy's for the methods that they carry.
_HANDLERS = {"Agent": "client", "Client": "agent", "Proxy": "proxy"}


def schema_document(build: Build, unstructure: Callable[[Any], Any]) -> Schema:
    methods = [method for method in build.types.METHODS if build.has_method(method)]
    definitions = Definitions(build, unstructure)
    for method in methods:
        for name in filter(None, (method.params, method.result)):
            definitions.named(name)
            definitions.defs[name] |= {"x-side": method.side, "x-method": method.name}
    envelopes = _Envelopes(definitions, methods, build.version)
    document: Schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Agent Client Protocol",
        "anyOf": envelopes.by_sender(),
    }
    if build.version > 1:
        document |= {"x-methods": envelopes.method_table(), "allOf": [envelopes.strict_rules()]}
    return document | {"$defs": dict(sorted(definitions.defs.items()))}


def _jsonrpc() -> Schema:
    return {"jsonrpc": {"type": "string", "enum": ["2.0"]}}


class _Envelopes:
    def __init__(self, definitions: Definitions, methods: list[Method], version: int) -> None:
        self._definitions = definitions
        self._ref = definitions.named
        self._methods = methods
        self._version = version
        self._has_proxies = any(method.side == "proxy" for method in methods)

    def _handled_by(self, *sides: str, requests: bool) -> list[Method]:
        return [m for m in self._methods if m.side in sides and (m.result is not None) == requests]

    def by_sender(self) -> list[Schema]:
        protocol_level = _jsonrpc() | self._call(self._handled_by("protocol", requests=False), [])
        options = [{"title": "ProtocolLevel"} | object_of(protocol_level, ["jsonrpc", "method"])]
        for sender in list(_HANDLERS)[: 2 + self._has_proxies]:
            kinds = [self._aggregate(sender, kind) for kind in ("Request", "Response", "Notification")]
            options.append({"title": sender} | object_of(_jsonrpc()) | {"anyOf": kinds})
        return options

    def _call(self, methods: list[Method], extension: list[Schema]) -> Schema:
        params = [self._ref(method.params) for method in methods] + extension
        return {"method": {"type": "string"}, "params": {"anyOf": [{"anyOf": params}, {"type": "null"}]}}

    def _aggregate(self, sender: str, kind: str) -> Schema:
        extension = [] if sender == "Proxy" else [self._ref(f"Ext{kind}")]
        if kind == "Response":
            methods = self._handled_by(sender.lower(), requests=True)
            results = [self._ref(method.result) for method in methods if method.result] + extension
            error_id = self._ref("RequestId")
            if self._version > 1:
                error_id = nullable(
                    {"anyOf": [dict(o) for o in self._definitions.defs["RequestId"]["anyOf"]]}
                )
            success = object_of({"id": self._ref("RequestId"), "result": {"anyOf": results}})
            schema = {"anyOf": [success, object_of({"id": error_id, "error": self._ref("Error")})]}
        else:
            is_request = kind == "Request"
            id = {"id": self._ref("RequestId")} if is_request else {}
            call = self._call(self._handled_by(_HANDLERS[sender], requests=is_request), extension)
            schema = object_of(id | call, [*id, "method"])
        origin = "of a proxy chain" if sender == "Proxy" else f"that the {sender.lower()} sends"
        return self._definitions.define(sender + kind, lambda: schema, f"Any {kind.lower()} {origin}.")

    def method_table(self) -> Schema:
        table: Schema = {}
        for method in sorted(self._methods, key=lambda method: (method.side, method.name)):
            roles = (
                {"request": method.params, "result": method.result}
                if method.result
                else {"notification": method.params}
            )
            entry = table.setdefault(method.side, {}).setdefault(method.name, {})
            entry |= {role: self._ref(name)["$ref"] for role, name in roles.items()}
        return table

    def strict_rules(self) -> Schema:
        """v2 says exactly which keys an envelope has, and ties each method to its params."""
        directions = {"clientToAgent": "agent", "agentToClient": "client"}
        if self._has_proxies:
            directions["proxyExchange"] = "proxy"
        return {
            "$defs": {"Envelope": {"$anchor": "rpcEnvelope"} | self._strict_envelope()},
            "anyOf": [{"$anchor": anchor} | self._direction(side) for anchor, side in directions.items()],
        }

    def _strict_envelope(self) -> Schema:
        def form(required: list[str], absent: list[str], **properties: object) -> Schema:
            return {"required": required, "properties": properties | dict.fromkeys(absent, False)}

        def call() -> Schema:
            return {
                "method": {"type": "string"},
                "params": {"anyOf": [{"type": "object"}, {"type": "array"}]},
            }

        forms = [
            form(["method", "id"], ["result", "error"], id=self._ref("RequestId"), **call()),
            form(["method"], ["id", "result", "error"], **call()),
            form(["id", "result"], ["method", "error"], id=self._ref("RequestId"), result=True),
            form(
                ["id", "error"],
                ["method", "result"],
                id=nullable(self._ref("RequestId")),
                error=self._ref("Error"),
            ),
        ]
        return object_of({"jsonrpc": {"const": "2.0"}}) | {"oneOf": forms}

    def _direction(self, side: str) -> Schema:
        def has(key: str) -> Schema:
            return {"required": [key], "properties": {key: True}}

        def calls(*, requests: bool) -> Schema:
            options = [
                self._method_rule(method) for method in self._handled_by(side, "protocol", requests=requests)
            ]
            if side != "proxy":
                options.append({"properties": {"method": {"type": "string", "pattern": "^_"}}})
            return {"oneOf": options}

        return {
            "type": "object",
            "allOf": [{"$ref": "#rpcEnvelope"}],
            "if": has("method"),
            "then": {"if": has("id"), "then": calls(requests=True), "else": calls(requests=False)},
        }

    def _method_rule(self, method: Method) -> Schema:
        params = self._definitions.defs[method.params]
        rule: Schema = {"properties": {"method": {"const": method.name}, "params": self._ref(method.params)}}
        return rule | ({"required": ["params"]} if "required" in params or "allOf" in params else {})
