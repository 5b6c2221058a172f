"""The generators of the hooks, which turn plain data into typed values and back."""
