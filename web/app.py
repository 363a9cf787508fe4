"""Puts the site together: one blueprint for each kind of page."""

from flask import Flask
from flask.json.provider import DefaultJSONProvider
from jinja2 import Environment, StrictUndefined

from smellkg import Collection
from smellkg.curation.applying import parts_of
from smellkg.matching import reason
from smellkg.vocabulary.concepts import LANGUAGES
from web import access, addresses, allowances, current, errors, models, safety
from web.display import citations, passages, pictures, signals, timelines, wording
from web.pages import (
    api,
    compare,
    concepts,
    curate,
    downloads,
    home,
    items,
    lists,
    match,
    resources,
    review,
    search,
    signing,
    sparql,
)
from web.settings import Settings

READING = (home, search, downloads, concepts, compare, items, resources, match, sparql, api)
CURATING = (curate, review, lists, signing)


class _Json(DefaultJSONProvider):
    """As the command line writes it."""

    ensure_ascii = False
    sort_keys = False


def create_app(
    collection: Collection, settings: Settings | None = None, *, public: bool = False
) -> Flask:
    """A `public` site answers to any host name, as one that other machines reach has to."""
    published = public or not safety.is_local(collection.base_url)
    site = current.Site(collection, settings or Settings(), published)
    app = Flask("web")
    app.json = _Json(app)
    current.attach(app, site)
    safety.protect(app, collection.base_url, public=public)
    allowances.enforce(app)  # before anything reads a form
    access.guard(app)
    errors.explain(app)
    for page in (*READING, *CURATING):
        app.register_blueprint(page.blueprint)
    _furnish(app.jinja_env, site)
    if site.settings.share_models:
        models.load(collection)
    return app


def _furnish(templates: Environment, site: current.Site) -> None:
    templates.undefined = StrictUndefined
    templates.trim_blocks = templates.lstrip_blocks = True
    templates.tests["web_link"] = safety.is_web_link
    templates.filters.update(
        percent=wording.percent,
        counted=wording.counted,
        grouped="{:,}".format,
        score=wording.score,
        sureness=wording.sureness,
        value=wording.value,
    )
    templates.globals.update(
        LANGUAGES=LANGUAGES,
        site=site,
        wording=wording,
        is_owner=access.is_owner,
        csrf_token=access.csrf_token,
        models_are_offered=models.are_offered,
        concept_of=lambda iri: current.vocabulary()[iri],
        reason=lambda shared: reason(shared, current.vocabulary()),
        parts_of=parts_of,
        back=addresses.back,
        concept_url=addresses.concept_url,
        item_url=addresses.item_url,
        permalink=addresses.permalink,
        with_arguments=addresses.with_arguments,
        byline=citations.byline,
        credit_line=citations.credit_line,
        rights=citations.rights,
        citation=citations.citation,
        fillers=passages.fillers,
        plain=passages.plain,
        quote=passages.quote,
        seen_in=pictures.seen_in,
        outlines=pictures.outlines,
        chart=signals.chart,
        bars=timelines.bars,
    )
