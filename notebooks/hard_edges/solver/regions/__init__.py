"""Partition the parameters' space into regions, in each of which the density is simpler.

`splits` must be sound: its regions are disjoint and cover the space. `selection` is a heuristic.
"""
