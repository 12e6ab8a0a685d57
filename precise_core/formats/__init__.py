"""Files and public sources, turned into cohorts."""
