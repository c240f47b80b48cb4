"""Condition a density on its equalities, by removing one dimension for each. Must be sound.

An equality means the limit of `abs(left - right) < epsilon`, as written. So the density on it is
the original one, divided by the Jacobian of `left - right`. `equations` is the entry.
"""
