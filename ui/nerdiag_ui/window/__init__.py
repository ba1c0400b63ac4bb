"""The main window: its frame, its menus, and which page is in view."""
