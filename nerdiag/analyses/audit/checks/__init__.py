"""One module for each check. It defines `CHECK`, and its name is listed in `audit/registry.py`."""
