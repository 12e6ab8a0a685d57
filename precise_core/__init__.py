"""PRECISE Explorer's core."""
