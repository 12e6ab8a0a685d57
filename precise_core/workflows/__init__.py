"""The analyses behind the pages, the commands and the Python functions."""
