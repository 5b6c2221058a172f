"""What a declaration can say, and how the rest of the library reads it."""
