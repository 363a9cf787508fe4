"""Instrument files in, predictions out. Knows nothing of concepts or RDF."""
