"""The intermediate representation: a model's log density as a PyTensor graph. Must be sound.

A `Graph` holds one node for each distinct expression, with every subexpression that depends on no
parameter folded to a constant. Its inputs are the model's variables in their own units. Passes
address a tensor's elements by flat index, so a rule applies to some elements and not to others.
"""
