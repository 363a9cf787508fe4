"""The IRIs that terms start with."""

DEFAULT_BASE_URL = "http://localhost:8000/"
PREFIXES = {
    "crm": "http://erlangen-crm.org/current/",
    "dcterms": "http://purl.org/dc/terms/",
    "ma": "http://www.w3.org/ns/ma-ont#",
    "oa": "http://www.w3.org/ns/oa#",
    "od": "http://data.odeuropa.eu/ontology/",
    "olf": "http://data.odeuropa.eu/vocabulary/olfactory-objects/",
    "prov": "http://www.w3.org/ns/prov#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "schema": "https://schema.org/",
    "skg": "https://w3id.org/smellkg/ontology#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "smell": "https://w3id.org/smellkg/vocabulary/",
    "sosa": "http://www.w3.org/ns/sosa/",
    "time": "http://www.w3.org/2006/time#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
