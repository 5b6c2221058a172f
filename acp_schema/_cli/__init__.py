"""The `acp-schema` command."""
