"""One report model (`model`), a builder for each analysis (`content`) and a writer for each format."""
