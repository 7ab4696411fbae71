"""The live site and its ladder. See docs/server.md."""
