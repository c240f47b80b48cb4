import inspect

import hard_edges as he


def test_public_function_annotations_can_be_evaluated():
    # Jupyter's `name?` omits a signature whose annotations raise NameError.
    functions = filter(inspect.isfunction, (getattr(he.checks, name) for name in he.checks.__all__))
    assert all(inspect.signature(function).parameters for function in functions)
