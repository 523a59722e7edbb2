"""The MCP server: eight tools and three kinds of resource over the library."""
