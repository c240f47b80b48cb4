"""Static analysis of the global names that a code cell binds, reads and mutates."""

import ast
import symtable
from typing import NamedTuple


class NameUsage(NamedTuple):
    bound: set[str]
    free: set[str]  # read before the cell binds them
    mutated: set[str]  # free names with an item or attribute assignment, as in `fits[n] = ...`


def analyze_names(source: str) -> NameUsage:
    bound: set[str] = set()
    free: set[str] = set()
    tree = ast.parse(source)
    for statement in tree.body:
        scope = symtable.symtable(ast.unparse(statement), "cell", "exec")
        assigned = {s.get_name() for s in scope.get_symbols() if s.is_assigned() or s.is_imported()}
        referenced = _find_referenced_globals(scope)
        if isinstance(statement, ast.AugAssign):
            referenced |= assigned
        elif not isinstance(statement, ast.Assign):  # assume that a block binds before it reads
            referenced -= assigned
        comprehension_locals = _find_comprehension_locals(statement)
        free |= referenced - bound - comprehension_locals
        bound |= assigned - comprehension_locals
    mutated = {
        name.id
        for node in ast.walk(tree)
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)
        for name in _find_name_nodes(node.value)
    }
    return NameUsage(bound, free, mutated & free)


def _find_name_nodes(tree: ast.AST) -> set[ast.Name]:
    return {node for node in ast.walk(tree) if isinstance(node, ast.Name)}


def _find_referenced_globals(scope: symtable.SymbolTable) -> set[str]:
    names = {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return names.union(*map(_find_referenced_globals, scope.get_children()))


def _find_comprehension_locals(statement: ast.stmt) -> set[str]:
    """Return the names used only as comprehension variables, which `symtable` lists as globals."""
    local_nodes = set()
    for node in ast.walk(statement):
        for generator in getattr(node, "generators", []):
            targets = {name.id for name in _find_name_nodes(generator.target)}
            local_nodes |= {name for name in _find_name_nodes(node) if name.id in targets}
    other_nodes = _find_name_nodes(statement) - local_nodes
    return {name.id for name in local_nodes} - {name.id for name in other_nodes}
