"""Immutable bijections from unconstrained vectors onto feasible sets. Must be sound.

As in PyMC, `backward` maps an unconstrained vector to a variable, `forward` is its inverse, and
`log_jac_det` belongs to `backward`. A transform's parameters are symbolic inputs. Every valid value
of them gives a bijection onto the same set, so `calibration` decides only how well it samples.
"""
