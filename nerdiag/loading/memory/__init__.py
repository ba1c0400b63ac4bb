"""Data in memory as input: tag lists, records, DataFrames, Hugging Face datasets, spaCy Docs, corpora."""
