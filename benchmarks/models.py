"""Models of the workloads' types for the general-purpose libraries.

They are written once, in `declare`, and each library turns them into its own kind of class. Fields
have their wire names, since that is fastest, and the models check types and nothing else.
"""

from functools import cache
from typing import Annotated, Any, Literal, Union

import msgspec
import pydantic

Fields = dict[str, Any]


class Msgspec:
    @staticmethod
    def model(name: str, required: Fields, optional: Fields, tag: tuple[str, str] | None) -> Any:
        fields = [*required.items(), *((key, kind | None, None) for key, kind in optional.items())]
        tag_field, tag_value = tag or (None, None)
        return msgspec.defstruct(name, fields, omit_defaults=True, tag_field=tag_field, tag=tag_value)

    @staticmethod
    def union(key: str, *members: Any) -> Any:
        return Union[members]  # noqa: UP007


class Pydantic:
    @staticmethod
    def model(name: str, required: Fields, optional: Fields, tag: tuple[str, str] | None) -> Any:
        fields: Fields = {key: (kind, ...) for key, kind in required.items()}
        for key, kind in optional.items():
            fields[key.lstrip("_")] = (kind | None, pydantic.Field(None, alias=key))
        if tag:
            fields[tag[0]] = (Literal[tag[1]], tag[1])
        return pydantic.create_model(name, **fields)

    @staticmethod
    def union(key: str, *members: Any) -> Any:
        return Annotated[Union[members], pydantic.Field(discriminator=key)]  # noqa: UP007


@cache
def declare(library: Any) -> dict[str, Any]:
    """The params of each method, in v1."""

    def model(name: str, required: Fields, tag: tuple[str, str] | None = None, /, **optional: Any) -> Any:
        return library.model(name, required, optional | {"_meta": dict[str, Any]}, tag)

    def update(tag: str, required: Fields, **optional: Any) -> Any:
        return model(tag, required, ("sessionUpdate", tag), **optional)

    hints = model("Annotations", {}, audience=list[str], lastModified=str, priority=float)
    text = model("Text", {"text": str}, ("type", "text"), annotations=hints)
    image = model("Image", {"data": str, "mimeType": str}, ("type", "image"), uri=str, annotations=hints)
    link = model("Link", {"name": str, "uri": str}, ("type", "resource_link"), title=str, mimeType=str)
    block = library.union("type", text, image, link)
    output = library.union(
        "type",
        model("Content", {"content": block}, ("type", "content")),
        model("Diff", {"path": str, "newText": str}, ("type", "diff"), oldText=str),
        model("Terminal", {"terminalId": str}, ("type", "terminal")),
    )
    tool = {
        "name": str,
        "kind": Literal["read", "edit", "delete", "move", "search", "execute", "think", "fetch", "other"],
        "status": Literal["pending", "in_progress", "completed", "failed"],
        "content": list[output],
        "locations": list[model("Location", {"path": str}, line=int)],
        "rawInput": Any,
        "rawOutput": Any,
    }
    command = model("Command", {"name": str, "description": str}, input=model("Input", {"hint": str}))
    choice = model("Choice", {"value": str, "name": str}, description=str)
    select = {"id": str, "name": str, "type": str, "currentValue": str, "options": list[choice]}
    setting = model("Setting", select, description=str, category=str)
    chunks = [
        update(f"{kind}_chunk", {"content": block}, messageId=str)
        for kind in ("agent_message", "agent_thought", "user_message")
    ]
    updates = library.union(
        "sessionUpdate",
        *chunks,
        update("tool_call", {"toolCallId": str, "title": str}, **tool),
        update("tool_call_update", {"toolCallId": str}, title=str, **tool),
        update("plan", {"entries": list[model("Entry", {"content": str, "priority": str, "status": str})]}),
        update("available_commands_update", {"availableCommands": list[command]}),
        update("current_mode_update", {"currentModeId": str}),
        update("config_option_update", {"configOptions": list[setting]}),
        update("session_info_update", {}, title=str, updatedAt=str),
        update(
            "usage_update", {"used": int, "size": int}, cost=model("Cost", {"amount": float, "currency": str})
        ),
    )
    return {
        "session/update": model("Update", {"sessionId": str, "update": updates}),
        "session/prompt": model("Prompt", {"sessionId": str, "prompt": list[block]}),
        "fs/read_text_file": model("Read", {"sessionId": str, "path": str}, line=int, limit=int),
    }


@cache
def envelope(library: Any, payload: Any, keys: tuple[str, ...]) -> Any:
    """A message with these keys. The rivals are told the method, which spares them finding it out."""
    kinds = {"jsonrpc": Literal["2.0"], "id": int, "method": str, "params": payload}
    return library.model("Message", {key: kinds[key] for key in keys if key in kinds}, {}, None)
