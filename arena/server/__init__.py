"""The live site and its ladder. See docs/server.md. `client` runs on Windows too, so nothing is imported here."""
