"""Model selection: each criterion chooses from a family, and each choice is really coded."""

from mdlzip.lab.selection.records import Choice, Grid, Point, Scored, Selection, Slopes, Structure
from mdlzip.lab.selection.selector import Selector, select

__all__ = ["Choice", "Grid", "Point", "Scored", "Selection", "Selector", "Slopes", "Structure", "select"]
