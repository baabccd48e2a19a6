"""The assignments as nbgrader source notebooks, with solutions and hidden tests."""

import ast
import inspect
import re
from pathlib import Path
from textwrap import indent
from typing import Any

import nbformat

from . import course
from .exercises import PROSE, PROSE_POINTS, Exercise, Function
from .notebook import original
from .selfcheck import plain_source


def sources(seed: int) -> dict[str, nbformat.NotebookNode]:
    """Each notebook, by its path within an nbgrader course."""
    paths = {number: Path(original(number).name) for number in course.MODULES}
    return {f"source/{p.stem}/{p.name}": _source(number, seed) for number, p in paths.items()}


def standalone(exercise: Exercise) -> str:
    """The solution, with the helpers that it needs inside it, marked for nbgrader to clear."""
    helpers = [plain_source(each) for each in _helpers(exercise.solution, {})]
    body = plain_source(exercise.solution).split("\n", 2)[2]
    inside = "".join(f"{indent(each, '    ')}\n\n" for each in helpers)
    return f"{exercise.signature}\n    ### BEGIN SOLUTION\n{inside}{body}\n    ### END SOLUTION"


def _helpers(function: Function, found: dict[str, Function]) -> list[Function]:
    for node in ast.walk(ast.parse(plain_source(function))):
        is_global = isinstance(node, ast.Name) and node.id not in function.__code__.co_varnames
        helper = function.__globals__.get(ast.unparse(node)) if is_global else None
        if inspect.isfunction(helper) and helper.__name__ not in found:
            found[helper.__name__] = helper
            _helpers(helper, found)
    return list(found.values())


def _source(number: int, seed: int) -> nbformat.NotebookNode:
    notebook = nbformat.read(original(number), as_version=4)
    cells = {cell.id: cell for cell in notebook.cells}
    cells["imports"].source = cells["imports"].source.replace("progress", "progress, require")
    handing_in = cells["handing-in"]
    handing_in.source = re.sub(r"\n\nTo try the saved file.*", "", handing_in.source)
    for exercise in course.assignment(number):
        name = exercise.name
        cells[f"{name}-code"].source = standalone(exercise)
        _mark(cells[f"{name}-code"], solution=True)
        test = f'require("{name}", {name})\n### BEGIN HIDDEN TESTS\n'
        test += f'require("{name}", {name}, seed={seed})\n### END HIDDEN TESTS'
        tests = nbformat.v4.new_code_cell(test, id=f"{name}-test")
        _mark(tests, grade=True, locked=True, points=exercise.points)
        notebook.cells.insert(notebook.cells.index(cells[f"{name}-check"]) + 1, tests)
    _mark(cells["answer"], solution=True, grade=True, points=PROSE_POINTS, grade_id=PROSE)
    return notebook


def _mark(cell: nbformat.NotebookNode, **fields: Any) -> None:
    plain = dict.fromkeys(["grade", "solution", "locked", "task"], False)
    cell.metadata["nbgrader"] = plain | {"schema_version": 3, "grade_id": cell.id} | fields
