"""Reading a download of submissions: each file, its owner and its answers."""
