"""The process in which the window's long work runs. Start with `client.py`."""
