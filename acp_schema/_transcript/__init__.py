"""One session's state, folded from the updates of either version."""
