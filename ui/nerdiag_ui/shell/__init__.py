"""What the pages stand on: the window, the session, background worker, navigation and errors."""
