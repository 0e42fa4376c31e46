"""The official MCP client, connected to a server that it starts on stdio."""

import contextlib
import os
from importlib import import_module
from typing import Any

from anyio.from_thread import start_blocking_portal
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client
from mcp.types import PaginatedRequestParams, Tool
from pydantic import BaseModel, ValidationError

from weir_rig.errors import RigError
from weir_rig.serving import Service, by_name
from weir_rig.waiting import PATIENCE_SECONDS

# The SDK raises the last two for an answer that breaks the protocol or the tool's own output schema.
PROTOCOL_ERRORS = (MCPError, ValidationError, RuntimeError)

# Never closed: the rig's exit closes the server's input, which is how MCP tells a server to stop.
_connection = contextlib.ExitStack()


def as_sent(model: BaseModel) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


def check_input_schema(tool: Tool) -> None:
    # The package has no type annotations.
    jsonschema = import_module("jsonschema")
    dialect = jsonschema.validators.validator_for(tool.input_schema, default=jsonschema.Draft202012Validator)
    try:
        dialect.check_schema(tool.input_schema)
    except jsonschema.SchemaError as error:
        problem = f"{error.message}, at {error.json_path}"
        raise RigError(f"the inputSchema of {tool.name} is not a valid JSON Schema: {problem}") from error


async def all_tools(session: ClientSession) -> list[Tool]:
    page = await session.list_tools()
    tools = list(page.tools)
    while page.next_cursor is not None:
        page = await session.list_tools(params=PaginatedRequestParams(cursor=page.next_cursor))
        tools += page.tools
    return tools


def mcp_service(command: list[str]) -> Service:
    environment = {name: value for name, value in os.environ.items() if name.startswith("WEIR_")}
    server = stdio_client(StdioServerParameters(command=command[0], args=command[1:], env=environment))
    portal = _connection.enter_context(start_blocking_portal())
    try:
        streams = _connection.enter_context(portal.wrap_async_context_manager(server))
        client = portal.call(ClientSession, *streams, PATIENCE_SECONDS)
        session = _connection.enter_context(portal.wrap_async_context_manager(client))
        greeting = portal.call(session.initialize)
        tools = portal.call(all_tools, session)
    except (OSError, *PROTOCOL_ERRORS) as error:
        raise RigError(f"{command[0]} did not start as an MCP server: {error}") from error
    for tool in tools:
        check_input_schema(tool)

    def call(tool: str, arguments: dict[str, Any] | None = None) -> dict[str, Any]:
        try:
            return as_sent(portal.call(lambda: session.call_tool(tool, arguments)))
        except PROTOCOL_ERRORS as error:
            return {"protocol_error": str(error)}

    return Service(
        {
            "server": as_sent(greeting.server_info),
            "protocol_version": greeting.protocol_version,
            "instructions": greeting.instructions,
            "tools": [as_sent(tool) for tool in tools],
        },
        by_name(call),
    )
