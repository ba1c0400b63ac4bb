"""From dropped files to an open corpus: the welcome screen and the preview."""
