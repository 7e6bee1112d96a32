"""An MCP server with one tool for each way that a call can end: `mcp_server.py http|stdio`."""

import os
import socket
import sys
from typing import Any

import anyio
import uvicorn
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

PAGE = 2
NUMBERS = {
    "type": "object",
    "properties": {"a": {"type": "integer"}, "b": {"type": "integer"}},
    "required": ["a", "b"],
}
TOOLS = [types.Tool(name="add", input_schema=NUMBERS)] + [
    types.Tool(name=name, input_schema={"type": "object"})
    for name in ("refuse", "picture", "whoami", "hang", "die")
]


async def list_tools(
    _: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
) -> types.ListToolsResult:
    start = int(params.cursor) if params and params.cursor else 0
    end = start + PAGE
    cursor = str(end) if end < len(TOOLS) else None
    return types.ListToolsResult(tools=TOOLS[start:end], next_cursor=cursor)


def says(text: str, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)


async def call_tool(
    context: ServerRequestContext[Any], params: types.CallToolRequestParams
) -> types.CallToolResult:
    match params.name:
        case "add":
            total = sum((params.arguments or {}).values())
            return types.CallToolResult(content=[], structured_content={"sum": total})
        case "picture":
            note = types.TextResourceContents(uri="shop://note", text="An embedded note.")
            return types.CallToolResult(
                content=[
                    types.TextContent(text="The shop front:"),
                    types.ImageContent(data="AAAA", mime_type="image/png"),
                    types.ResourceLink(name="prices", uri="shop://prices"),
                    types.EmbeddedResource(resource=note),
                ]
            )
        case "whoami" if context.request:
            return says(context.request.headers["authorization"])
        case "hang":
            await anyio.sleep_forever()
        case "die":
            print("out of stock", file=sys.stderr, flush=True)
            os._exit(1)
    return says("The shop is closed.", is_error=True)


SERVER: Server[Any] = Server("shop", on_list_tools=list_tools, on_call_tool=call_tool)


async def serve_stdio() -> None:
    async with stdio_server() as (incoming, outgoing):
        await SERVER.run(incoming, outgoing, SERVER.create_initialization_options())


def serve_http() -> None:
    listener = socket.create_server(("127.0.0.1", 0))
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/mcp", flush=True)
    config = uvicorn.Config(SERVER.streamable_http_app(), log_level="error")
    uvicorn.Server(config).run(sockets=[listener])


if __name__ == "__main__":
    if sys.argv[1] == "http":
        serve_http()
    else:
        anyio.run(serve_stdio)
