"""Cohorts, their genes and scales, the on-disk library and the simulated study."""
