"""Factors, principal vectors, interpolation and kernels."""
