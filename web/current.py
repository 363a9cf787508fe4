"""The site and the collection that a request is about."""

from dataclasses import dataclass, field

from flask import Flask, current_app, g

from smellkg import Collection
from smellkg.vocabulary import Vocabulary
from web.dropped import DroppedPictures
from web.jobs import Jobs
from web.settings import Settings


@dataclass(frozen=True)
class Site:
    collection: Collection
    settings: Settings
    published: bool  # other machines reach it, directly or through a proxy
    jobs: Jobs = field(default_factory=Jobs)
    dropped: DroppedPictures = field(default_factory=DroppedPictures)


def attach(app: Flask, served: Site) -> None:
    app.extensions["smellkg"] = served


def site() -> Site:
    served: Site = current_app.extensions["smellkg"]
    return served


def collection() -> Collection:
    return site().collection


def vocabulary() -> Vocabulary:
    """Read once for each request, since the owner may add concepts while the site runs."""
    try:
        concepts: Vocabulary = g.vocabulary
    except AttributeError:
        concepts = g.vocabulary = collection().vocabulary
    return concepts
