"""The data model: documents, and layers of spans over them, held in NumPy columns."""
