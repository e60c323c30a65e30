"""A Site and a Catalog, judged: version rows and findings."""
