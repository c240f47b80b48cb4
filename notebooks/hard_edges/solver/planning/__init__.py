"""Choose transforms whose range is the set where some bounds hold. Must be sound.

`plan` is the entry. It tries `elimination`, which hands affine groups to `linear_systems`, and
then tries again after `scalarization`.
"""
