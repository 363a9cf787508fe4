"""RDF from elsewhere: loaded into the graph as it is, and read into the search tables."""
