"""What the pages stand on: the window, the session, background tasks, navigation and errors."""
