"""One module or folder for each file format, listed in `registry`. What they share is in `common`."""
