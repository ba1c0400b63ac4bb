"""The application layer: one job for each command, which the command line, the window and Python all call.

A job's module has its options record, its result and `run(inputs, options, progress)`. It imports the
analyses inside `run`, so that `nerdiag --help` waits for no numerical library.
"""
