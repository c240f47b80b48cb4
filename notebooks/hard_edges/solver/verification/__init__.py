"""Probe a reparameterization for what a sampler could still meet. Heuristic.

A constraint that these searches miss stays in the density, so the posterior is unchanged.
"""
