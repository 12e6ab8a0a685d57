"""Public sources: the catalogue, checked transfers, and what is particular to each source."""
