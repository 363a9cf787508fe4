"""Puts the site together: one blueprint for each kind of page."""

from flask import Flask
from flask.json.provider import DefaultJSONProvider
from jinja2 import StrictUndefined

from smellkg import Collection
from smellkg.vocabulary.concepts import LANGUAGES
from web import addresses, current, errors, safety
from web.display import passages, pictures, signals, terms, wording
from web.pages import concepts, home, items, search, sparql


class _Json(DefaultJSONProvider):
    """As the command line writes it."""

    ensure_ascii = False
    sort_keys = False


def create_app(collection: Collection, *, public: bool = False) -> Flask:
    """A `public` site answers to any host name, as one that other machines reach has to."""
    app = Flask("web")
    app.json = _Json(app)
    current.attach(app, collection)
    safety.protect(app, collection.base_url, public=public)
    errors.explain(app)
    for page in (home, search, concepts, items, sparql):
        app.register_blueprint(page.blueprint)

    templates = app.jinja_env
    templates.undefined = StrictUndefined
    templates.trim_blocks = templates.lstrip_blocks = True
    templates.tests["web_link"] = safety.is_web_link
    templates.filters.update(percent=wording.percent, counted=wording.counted, score=wording.score)
    templates.globals.update(
        LANGUAGES=LANGUAGES,
        wording=wording,
        concept_of=lambda iri: current.vocabulary()[iri],
        concept_url=addresses.concept_url,
        item_url=addresses.item_url,
        with_arguments=addresses.with_arguments,
        quote=passages.quote,
        seen_in=pictures.seen_in,
        outlines=pictures.outlines,
        curves=signals.curves,
        cell=terms.cell,
    )
    return app
