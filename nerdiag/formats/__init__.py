"""File formats: each is in `catalogue/`, and what several of them share is here."""
