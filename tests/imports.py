"""The imports in a file, as Python's parser sees them."""

import ast
from importlib.util import resolve_name

from tests.conftest import ROOT


def imported_modules(source, package):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((node.lineno, f"{module}.{alias.name}") for alias in node.names)


def imports_in(path):
    """Pairs of a place in the file and the dotted name that is imported there."""
    relative = path.relative_to(ROOT)
    found = imported_modules(path.read_bytes(), ".".join(relative.parent.parts))
    return [(f"{relative}:{line}", name) for line, name in found]
