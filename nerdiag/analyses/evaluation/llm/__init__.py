"""Raw answers of language models: parsing them, locating their entities in the text, counting failures."""
