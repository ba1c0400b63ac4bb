"""The export dialog, what each page offers to it, and the reports for the team."""
