"""Controls and panels that the pages are made of."""
