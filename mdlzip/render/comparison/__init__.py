"""A comparison's results as tables, plots and a page. docs/sharing.md shows each."""

from mdlzip.render.comparison.charts import plots
from mdlzip.render.comparison.paper import as_latex, as_markdown
from mdlzip.render.comparison.rows import as_csv, as_json
from mdlzip.render.comparison.sections import page_sections, terminal_sections

__all__ = ["as_csv", "as_json", "as_latex", "as_markdown", "page_sections", "plots", "terminal_sections"]
