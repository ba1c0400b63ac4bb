"""From paths to a corpus: finding files, naming annotators, matching documents and aligning texts."""
