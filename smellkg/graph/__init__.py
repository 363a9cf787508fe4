"""The RDF graph, which follows from the collection's database."""
