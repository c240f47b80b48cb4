"""Sum discrete variables and change points out of a density, and draw them again. Must be sound.

`change_points` turns a continuous variable into the index of an interval and a position in it.
`elimination` then removes one discrete variable at a time, each by a table from `tables`.
"""
