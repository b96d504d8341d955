"""`agent-test mcp`: the commands as tools of an MCP server."""
