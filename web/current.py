"""The collection that a request is about."""

from flask import Flask, current_app, g

from smellkg import Collection
from smellkg.vocabulary import Vocabulary


def attach(app: Flask, served: Collection) -> None:
    app.extensions["smellkg"] = served


def collection() -> Collection:
    served: Collection = current_app.extensions["smellkg"]
    return served


def vocabulary() -> Vocabulary:
    """Read once for each request, since the owner may add concepts while the site runs."""
    if "vocabulary" not in g:
        g.vocabulary = collection().vocabulary
    concepts: Vocabulary = g.vocabulary
    return concepts
