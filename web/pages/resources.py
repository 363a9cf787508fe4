"""The graph's other IRIs: models, sensors, properties, links between smells, and named graphs."""

from flask import Blueprint, abort, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from smellkg.graph.terms import RDFS, below
from web import current, rdf
from web.addresses import item_url
from web.display.terms import cell

blueprint = Blueprint("resources", __name__)


@blueprint.get("/<any(model, sensor, property, link):kind>/<path:name>")
def page(kind: str, name: str) -> ResponseReturnValue:
    steps = name.split("/", 1) if kind == "model" else [name]
    subject, wanted = below(current.collection().base_url, kind, *steps), rdf.wanted()
    triples = rdf.about(subject) or abort(404, f"the graph has no such {kind}")
    if wanted != rdf.HTML:
        return rdf.answer(triples, rdf.FORMATS["jsonld"] if wanted == rdf.JSON else wanted)
    return render_template(
        "resource.html",
        kind=kind,
        iri=subject.value,
        label=next((each.object for each in triples if each.predicate == RDFS.label), None),
        statements=sorted(((cell(t.predicate).text, cell(t.object)) for t in triples), key=str),
    )


@blueprint.get("/graph/<name>")
def graph(name: str) -> ResponseReturnValue:
    if item := current.collection().database.item(name):
        return redirect(item_url(item), 303)
    if name not in ("shared", "vocabulary", "imported"):
        abort(404, "there is no such graph")
    named = current.collection().graph.describer.graph(name)
    query = f"CONSTRUCT {{ ?s ?p ?o }} FROM {named} WHERE {{ ?s ?p ?o }}"
    return redirect(url_for("sparql.endpoint", query=query), 303)
