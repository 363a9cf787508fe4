"""Answers for those who ask an IRI for RDF or JSON, and not for a page."""

from collections.abc import Iterable, Sequence

from flask import Response, abort, after_this_request, request
from pyoxigraph import NamedNode, RdfFormat, Store, Triple, serialize

from smellkg.graph.queries import GRAPH_TYPES, well_formed
from smellkg.namespaces import PREFIXES
from smellkg.records import Finding, Item
from web import current
from web.allowances import QUERIES, spend
from web.safety import share

HTML, JSON = "text/html", "application/json"
FORMATS = dict(zip(("ttl", "jsonld", "nt", "rdf"), GRAPH_TYPES, strict=True))


def wanted() -> str:
    """The media type, by the `format` of a link or else by the Accept header."""

    @after_this_request
    def varies(response: Response) -> Response:
        response.vary.add("Accept")
        return response

    if name := request.args.get("format"):
        return FORMATS.get(name) or abort(400, f"“format” is one of {', '.join(FORMATS)}")
    return request.accept_mimetypes.best_match([HTML, *GRAPH_TYPES, JSON], HTML)


def of_findings(found: Iterable[tuple[Item, Sequence[Finding]]], media_type: str) -> Response:
    describer = current.collection().graph.describer
    triples = (quad.triple for each in found for quad in describer.quads(*each))
    return answer(dict.fromkeys(triples), media_type)


def about(subject: NamedNode) -> list[Triple]:
    """What the graph says of it."""
    spend(QUERIES)
    store = Store.read_only(str(current.collection().graph.snapshot()))
    return [quad.triple for quad in store.quads_for_pattern(subject, None, None)]


def answer(triples: Iterable[Triple], media_type: str) -> Response:
    content = serialize(triples, format=RdfFormat.from_media_type(media_type), prefixes=PREFIXES)
    if content and media_type == FORMATS["rdf"]:
        content = well_formed(content)
    return share(Response(content, mimetype=media_type))
