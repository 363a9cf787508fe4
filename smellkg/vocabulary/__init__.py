"""The concepts that texts, pictures and sensors all link to."""

from smellkg.vocabulary.concepts import LANGUAGES, Concept, Label, Vocabulary
from smellkg.vocabulary.files import load_vocabulary

__all__ = ["LANGUAGES", "Concept", "Label", "Vocabulary", "load_vocabulary"]
