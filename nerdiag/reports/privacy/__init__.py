"""Reports that may leave the team: without the documents' `text`, or without the annotators' `names`."""
