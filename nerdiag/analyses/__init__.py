"""Functions from a corpus to a frozen result, one folder for each job. They print nothing."""
