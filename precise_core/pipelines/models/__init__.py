"""The scan's regressors, which share their work through a Design."""
