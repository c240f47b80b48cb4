"""Small graphs for the unit tests of the solver's passes."""

import numpy as np

from hard_edges.solver.ir.graph import Graph


def build_graph(build_expression, **shapes):
    """Return a graph, its copy of `build_expression(*parameters)`, and the parameters."""
    graph = Graph()
    parameters = [graph.add_parameter(name, np.zeros(shape)) for name, shape in shapes.items()]
    return graph, graph.intern_expression(build_expression(*parameters)), parameters
