"""One module for each check. Its `CHECK` is listed in `checks/registry.py`."""
