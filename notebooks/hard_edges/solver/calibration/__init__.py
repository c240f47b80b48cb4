"""Locate the posterior, and fit the transforms' parameters and a preconditioner to it. Heuristic.

This decides where the chains start and how well they sample, and never changes the posterior.
`calibrator` finds one mode, and `modes` searches for the others.
"""
