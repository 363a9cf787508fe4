"""Smell frames in sentences, by a fine-tuned multilingual BERT."""
