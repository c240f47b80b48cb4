"""Estimate the marginal likelihood, which is the integral of the solved density.

A wrong constant in a term or a Jacobian leaves the posterior as it was, but changes this integral.
"""
