"""The wire types that are the same in v1 and v2. Both versions export them."""
