"""Find a page's ruled tables with pdfplumber.

Its documented interface needs its own, much slower, page parser, so this module calls undocumented
functions. pyproject.toml bounds the version, and importing this module checks their behavior.
"""

from pdfplumber import table

from nightchart.text.documents.pdf.pages import RulingLine, build_ruling_line

Box = tuple[float, float, float, float]  # Left, top, right and bottom.


def find_grids(
    ruling_lines: list[RulingLine], tolerance: int
) -> tuple[list[list[Box]], list[RulingLine]]:
    """Return the cells of each table, and the horizontal lines that are no table's border."""
    edges = table.merge_edges(ruling_lines, tolerance, tolerance, tolerance, tolerance)
    intersections = table.edges_to_intersections(edges, tolerance, tolerance)
    border_ids = {id(edge) for intersection in intersections.values() for edge in intersection["h"]}
    return (
        table.cells_to_tables(table.intersections_to_cells(intersections)),
        [edge for edge in edges if edge["orientation"] == "h" and id(edge) not in border_ids],
    )


def check_pdfplumber() -> None:
    """Raise ImportError unless a known table is found. Otherwise every PDF would be `damaged`."""
    ruling_lines = [build_ruling_line(0, y, 20, y) for y in (0, 10)]
    ruling_lines += [build_ruling_line(x, 0, x, 10) for x in (0, 10, 20)]
    try:
        is_compatible = find_grids(ruling_lines, 1) == ([[(0, 0, 10, 10), (10, 0, 20, 10)]], [])
    except Exception:
        is_compatible = False
    if not is_compatible:
        raise ImportError("The table functions of pdfplumber have changed.", name="pdfplumber")


check_pdfplumber()
