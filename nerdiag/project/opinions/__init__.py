"""Second opinions: what a colleague is asked about the flagged places, and taking their answers back."""
