"""What the pages stand on: the session, navigation, settings, and where failures end."""
