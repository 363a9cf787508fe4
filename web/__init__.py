"""The site: pages, their JSON twins and the SPARQL endpoint."""
