"""Statistics that say how far to trust a prediction."""
