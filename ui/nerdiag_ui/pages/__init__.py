"""One module or folder for each entry of the sidebar. `page.py` explains how to write one."""
