"""Finds smell evidence in a text or a picture. Knows nothing of concepts or RDF."""
