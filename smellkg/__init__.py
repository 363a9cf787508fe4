"""Smells in texts, pictures and recordings, linked through one vocabulary."""
