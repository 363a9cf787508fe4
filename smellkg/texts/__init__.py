"""From a text to its passages: smells by the tagger, concepts by the vocabulary."""
