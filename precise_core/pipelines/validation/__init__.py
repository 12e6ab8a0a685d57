"""Predictions for held-out lines: PRECISE realigned in every fold, and plain ridge."""
