"""Smells in texts, pictures and recordings, linked through one vocabulary."""

from smellkg.analysis import Analyst, Models
from smellkg.collection import Collection
from smellkg.errors import SmellKGError

__all__ = ["Analyst", "Collection", "Models", "SmellKGError"]
