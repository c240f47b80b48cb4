"""Sample an analysed model with nutpie, compiling once for each structure of graph.

Every call analyses the model's current data afresh. Only machine code is reused, and every number
that the analysis found is an input of that code. So no bound, sign or mode can be stale.
"""
