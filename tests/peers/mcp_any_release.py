"""An MCP server on stdio for every release of the package `mcp`: `mcp_any_release.py SECONDS_TO_START`."""

import importlib
import importlib.metadata
import sys
import time


def release() -> str:
    """The release of the package."""
    return importlib.metadata.version("mcp")


if __name__ == "__main__":
    time.sleep(float(sys.argv[1]))
    servers = importlib.import_module("mcp.server")
    server = getattr(servers, "FastMCP" if release().startswith("1.") else "MCPServer")("releases")
    server.tool()(release)
    server.run()
