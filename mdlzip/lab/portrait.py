"""All that a report's page shows of one file."""

import contextlib
import shutil
import tempfile
from dataclasses import dataclass
from typing import BinaryIO

from mdlzip.archive.meter import Meter
from mdlzip.archive.settings import Settings
from mdlzip.archive.workers import Resources
from mdlzip.errors import ModelError
from mdlzip.lab import regret_curves
from mdlzip.lab.cost_map import CostMap, cost_map
from mdlzip.lab.ledger import Report, measure
from mdlzip.lab.regret_curves import ClassCurves


@dataclass(frozen=True)
class Portrait:
    file: str
    report: Report
    costs: CostMap | str
    """Or why there is none: a filter need not say which byte each of its own stands for."""
    curves: list[ClassCurves]


def portray(
    file: str, stream: BinaryIO, settings: Settings, resources: Resources, against: str | None, meter: Meter
) -> Portrait:
    """Encodes the stream twice, so a pipe's bytes go to a temporary file first.

    One pass would change the ledger, since itemising books a filter's own bytes as parameters.
    """
    with contextlib.ExitStack() as stack:
        if not stream.seekable():
            pipe, stream = stream, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, stream)
            stream.seek(0)
        origin = stream.tell()
        meter.total = meter.total and 2 * meter.total
        report = measure(stream, settings, resources, against, meter)
        stream.seek(origin)
        try:
            costs: CostMap | str = cost_map(stream, settings, resources, meter)
        except ModelError as error:
            costs = str(error)
        stream.seek(origin)
        start = stream.read(regret_curves.LONGEST_PREFIX)
    return Portrait(file, report, costs, regret_curves.of_model(file, start, settings, resources, against))
