"""Build and inspect an assignment's cells, in nbgrader's format."""

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}
PLACEHOLDER = "*Double-click here to write. Mathematics goes between dollar signs.*"

type Key = dict[str, tuple[float, float]]  # the answer and tolerance, by the ID of the check's cell
type Version = tuple[NotebookNode, Key]


def _make_cell(
    cell_type: str, source: str, cell_id: str, *, editable: bool, marks: int | None = None
) -> NotebookNode:
    fields = {"grade_id": cell_id, "schema_version": 3, "solution": editable}
    fields |= {"locked": not editable, "grade": marks is not None}
    fields |= {} if marks is None else {"points": marks}
    metadata = {"nbgrader": fields, "deletable": False, "editable": editable}
    new_cell = new_code_cell if cell_type == "code" else new_markdown_cell
    return new_cell(source, id=cell_id, metadata=metadata)


def make_given_cell(cell_type: str, source: str, cell_id: str) -> NotebookNode:
    return _make_cell(cell_type, source, cell_id, editable=False)


def make_code_answer_cell(source: str, cell_id: str) -> NotebookNode:
    return _make_cell("code", source, cell_id, editable=True)


def make_written_answer_cell(cell_id: str, label: str, marks: int) -> NotebookNode:
    cell = _make_cell("markdown", PLACEHOLDER, cell_id, editable=True, marks=marks)
    cell.metadata["column"] = f"{label} written"
    return cell


def make_check_cell(source: str, cell_id: str, label: str, marks: int) -> NotebookNode:
    """Return an autograded test, which is left out of the handout."""
    cell = _make_cell("code", source, cell_id, editable=False, marks=marks)
    cell.metadata["column"] = f"{label} code"
    return cell


def is_check(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and "column" in cell.metadata


def get_sections(assignment: NotebookNode) -> dict[str, str]:
    """Map each cell's ID to the ID of its question's first cell."""
    sections, section = {}, ""
    for cell in assignment.cells:
        section = cell.id if cell.id.endswith("-task-0") else section
        sections[cell.id] = section
    return sections


def get_marked_cells(assignment: NotebookNode, cell_type: str) -> dict[str, NotebookNode]:
    """Map each section to its check ("code") or its written answer ("markdown"), if it has one."""
    sections = get_sections(assignment)
    marked_cells = (cell for cell in assignment.cells if "column" in cell.metadata)
    return {sections[cell.id]: cell for cell in marked_cells if cell.cell_type == cell_type}


def make_notebook(cells: list[NotebookNode]) -> NotebookNode:
    return new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC})


def make_handout(assignment: NotebookNode) -> NotebookNode:
    return make_notebook([cell for cell in assignment.cells if not is_check(cell)])


def get_max_marks(assignment: NotebookNode) -> dict[str, int]:
    """Map each marked column to its maximum mark."""
    marked_cells = (cell for cell in assignment.cells if "column" in cell.metadata)
    return {cell.metadata.column: cell.metadata.nbgrader.points for cell in marked_cells}
