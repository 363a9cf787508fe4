"""The endpoint's description of itself, by SPARQL 1.1 Service Description."""

from flask import url_for
from pyoxigraph import RdfFormat, parse, serialize
from werkzeug.urls import iri_to_uri

_PREFIXES = {
    "sd": "http://www.w3.org/ns/sparql-service-description#",
    "formats": "http://www.w3.org/ns/formats/",
}
_SERVICE = """
<> a sd:Service ;
    sd:endpoint <> ;
    sd:supportedLanguage sd:SPARQL11Query ;
    sd:feature sd:UnionDefaultGraph ;
    sd:resultFormat formats:SPARQL_Results_JSON, formats:SPARQL_Results_XML,
        formats:SPARQL_Results_CSV, formats:SPARQL_Results_TSV,
        formats:Turtle, formats:JSON-LD, formats:N-Triples, formats:RDF_XML ;
    sd:defaultDataset [ a sd:Dataset ; sd:defaultGraph [ a sd:Graph ] ] .
"""


def description(media_type: str) -> bytes | None:
    declared = "".join(f"PREFIX {prefix}: <{iri}>\n" for prefix, iri in _PREFIXES.items())
    address = iri_to_uri(url_for("sparql.endpoint", _external=True))
    quads = parse(declared + _SERVICE, RdfFormat.TURTLE, base_iri=address)
    return serialize(quads, format=RdfFormat.from_media_type(media_type), prefixes=_PREFIXES)
