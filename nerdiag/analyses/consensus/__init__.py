"""One layer from many: by vote, or by a model of the annotators and the text."""
