"""Reading and writing tables in batches, with their values unchanged."""
