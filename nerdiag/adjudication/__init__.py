"""From disputes to gold.

Nothing here changes state by itself. An action looks at a `Workbench` and returns a `Step`; the project
writes that step to disk, and only then applies it.
"""
