"""The scan's steps and regressors, and the named prediction methods."""
