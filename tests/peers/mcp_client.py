"""Calls a stdio server's first tool, and prints what it saw: `mcp_client.py auto|legacy COMMAND...`."""

import json
import os
import sys
from typing import Any

import anyio
from mcp import Client, StdioServerParameters, types


async def call(mode: str, command: list[str]) -> dict[str, Any]:
    messages: list[str | None] = []

    async def note(progress: float, total: float | None, message: str | None) -> None:
        messages.append(message)

    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        tools = [tool.name for tool in (await client.list_tools()).tools]
        result = await client.call_tool(tools[0], {"task": "東京の午後は?"}, progress_callback=note)
    return {
        "tools": tools,
        "progress": messages,
        "is_error": result.is_error,
        "texts": [part.text for part in result.content if isinstance(part, types.TextContent)],
        "summary": result.structured_content,
    }


if __name__ == "__main__":
    print(json.dumps(anyio.run(call, sys.argv[1], sys.argv[2:])))
