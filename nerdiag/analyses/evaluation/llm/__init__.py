"""Raw answers of language models: reading them, placing them in the text, and how that fails."""
