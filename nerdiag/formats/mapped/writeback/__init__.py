"""Writing changes into a file that was read by a mapping."""
