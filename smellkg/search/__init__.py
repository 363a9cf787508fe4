"""Questions that are answered from the search tables."""
