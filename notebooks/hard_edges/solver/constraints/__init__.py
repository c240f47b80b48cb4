"""The constraints in a log density, and their reduction to bounds. Must be sound.

`extraction` reads typed constraints off the graph. `inversion` rewrites each inequality as
equivalent `Bound`s on expressions nearer to the parameters, with signs from `interval_arithmetic`.
`failed_literals` adds the tests that all alternatives share, and `factor_signs` splits products.
`constraint_set` runs them over a whole model. A false constraint cuts mass from the posterior, so
a rule here must hold for every input.
"""
