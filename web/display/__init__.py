"""Findings made ready for the templates. Nothing here writes HTML."""
