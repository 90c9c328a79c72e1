"""Declaring and calling MCP tools. A tool is a model of its arguments, whose docstring is its description."""

import inspect
import logging
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, get_origin

import mcp_types
from pydantic import BaseModel, ValidationError, model_validator
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import from_json

from access import clients
from access.models import Scope
from access.tokens import Grant
from common.db.disk import disk_full, is_lack_of_space
from common.errors import Busy, Invalid, NotFound, Proposed, Refusal
from common.text import clip
from memories.history import Author
from web.replies import DATABASE_DOWN, DATABASE_ERRORS, SERVER_FAULT, describe_problems

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Client:
    grant: Grant
    client_type: str


class Tool(BaseModel):
    name: ClassVar[str]
    scope: ClassVar[Scope] = Scope.READ
    destructive: ClassVar[bool] = False
    keeps_blank: ClassVar[tuple[str, ...]] = ()  # the fields in which a blank says something

    session_id: str = ""

    def run(self, caller: Author) -> str:
        raise NotImplementedError

    def conversation(self) -> str:
        return clients.session_id(self.session_id)

    @model_validator(mode="before")
    @classmethod
    def _as_meant(cls, arguments: dict[str, Any]) -> dict[str, Any]:
        """Models fill the optional fields that they do not need with null or a blank, and send JSON in strings."""
        meant = {}
        for name, value in arguments.items():
            if isinstance(value, str) and (field := cls.model_fields.get(name)) and name not in cls.keeps_blank:
                value = _read_string(value, field)
            if value is not None:
                meant[name] = value
        return meant


def _read_string(text: str, field: FieldInfo) -> object:
    """Pydantic reads a number or a boolean from a string by itself."""
    is_list = get_origin(field.annotation) is list
    if not text.strip():
        return [] if is_list else text if field.is_required() else None
    if text.strip() == "null" and field.annotation not in (str, str | None):
        return None
    if is_list:
        with suppress(ValueError):
            return from_json(text)
    return text


class PlainSchema(GenerateJsonSchema):
    """Several model vendors refuse `anyOf` in a tool's schema, and titles, defaults and bounds only cost tokens."""

    def nullable_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def int_schema(self, schema: Any) -> JsonSchemaValue:
        return {"type": "integer"}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


class Toolbox:
    def __init__(self, *tools: type[Tool]) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self.listing = mcp_types.ListToolsResult(tools=[_describe(tool) for tool in tools])

    def call(self, name: str, arguments: dict[str, Any], client: Client) -> mcp_types.CallToolResult:
        """Every failure is a result, so that the agent reads it and can act on it."""
        try:
            tool = self._parse(name, arguments, client)
            return _result(tool.run(Author.in_conversation(client.grant.name, client.client_type, tool.conversation())))
        except Proposed as proposed:  # as a failure, it would invite another try
            return _result(str(proposed))
        except (Refusal, Busy) as refusal:
            return _result(str(refusal), failed=True)
        except Exception as error:
            if is_lack_of_space(error):
                return _result(str(disk_full()), failed=True)
            logger.exception("The tool %s failed", name)
            return _result(DATABASE_DOWN if isinstance(error, DATABASE_ERRORS) else SERVER_FAULT, failed=True)

    def _parse(self, name: str, arguments: dict[str, Any], client: Client) -> Tool:
        if name not in self._tools:
            raise NotFound(f"There is no tool `{clip(name, 100)}`. The tools are: {', '.join(self._tools)}.")
        client.grant.require(self._tools[name].scope)
        try:
            return self._tools[name].model_validate(arguments)
        except ValidationError as error:
            raise Invalid(describe_problems(error)) from error


def _describe(tool: type[Tool]) -> mcp_types.Tool:
    schema = tool.model_json_schema(schema_generator=PlainSchema)
    return mcp_types.Tool(
        name=tool.name,
        description=" ".join((inspect.getdoc(tool) or "").split()),
        input_schema={key: value for key, value in schema.items() if key not in ("title", "description")},
        annotations=mcp_types.ToolAnnotations(
            read_only_hint=tool.scope == Scope.READ, destructive_hint=tool.destructive, open_world_hint=False
        ),
    )


def _result(text: str, *, failed: bool = False) -> mcp_types.CallToolResult:
    return mcp_types.CallToolResult(content=[mcp_types.TextContent(type="text", text=text)], is_error=failed)
