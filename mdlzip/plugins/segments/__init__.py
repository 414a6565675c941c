"""Change points: the two-part code that sends them, and the family that lists the choices."""

from mdlzip.kit import Family, Model, hookimpl
from mdlzip.plugins.segments.model import SegmentFamily, Segments


@hookimpl
def mdlzip_models() -> list[type[Model]]:
    return [Segments]


@hookimpl
def mdlzip_families() -> list[type[Family]]:
    return [SegmentFamily]
