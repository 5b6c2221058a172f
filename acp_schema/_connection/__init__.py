"""JSON-RPC over newline-delimited JSON, without I/O."""
