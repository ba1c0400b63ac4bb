"""What stands out about an annotator, and the table and tests from which that is read."""
