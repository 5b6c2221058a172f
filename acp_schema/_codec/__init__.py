"""From declarations to hooks, bytes and schemas."""
