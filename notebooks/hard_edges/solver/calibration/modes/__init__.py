"""Search a posterior for modes, estimate their masses, and test whether NUTS can cross between.

This chooses where the chains start and whether to refuse a model. `make rates` measures how often
it misses a mode.
"""
