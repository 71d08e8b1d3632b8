"""Reading and writing files, with no knowledge of what they mean."""
