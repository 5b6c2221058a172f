"""A build as a JSON Schema, from the same declarations as its hooks."""
