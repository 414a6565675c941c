"""From an input to a Selection."""

import os
from typing import Any, BinaryIO

from mdlzip import registry
from mdlzip.archive.workers import Resources
from mdlzip.errors import blaming
from mdlzip.family import Family
from mdlzip.lab.selection.records import Choice, Scored, Selection
from mdlzip.lab.selection.sample import Reader, Sample
from mdlzip.lab.selection.scoring import Scoring
from mdlzip.lab.selection.searching import all_details, search
from mdlzip.lab.selection.structure import structure
from mdlzip.lab.selection.trials import Trials


def select(
    data: Any,
    family: str,
    *,
    as_bytes: bool = False,
    threads: int = 0,
    memlimit: int | None = None,
    **reading: Any,
) -> Selection:
    """Let each criterion choose a model for a file's bytes, a path, or an array or list of numbers.

    `column`, `precision` and the other options of `read_numbers` say how to read numbers.
    """
    selector = Selector(family, Resources(threads, memlimit), as_bytes, **reading)
    if isinstance(data, str | os.PathLike):
        with open(data, "rb") as file:
            return selector.of_file(file)
    if isinstance(data, bytes | bytearray | memoryview):
        return selector.of_sample(selector.reader.from_bytes(bytes(data)))
    return selector.of_sample(selector.reader.from_array(data))


class Selector:
    """Refuses a bad family or option before anything is read."""

    def __init__(self, family: str, resources: Resources, as_bytes: bool, **reading: Any) -> None:
        self._family = registry.create(Family, family)
        self._resources = resources
        self.reader = Reader(self._family, resources, as_bytes, reading)

    def of_file(self, file: BinaryIO) -> Selection:
        return self.of_sample(self.reader.from_file(file))

    def of_sample(self, sample: Sample) -> Selection:
        candidates, inexact = search(self._family, sample, self._resources)
        scoring = Scoring(candidates, sample.size)
        trials = Trials(candidates, sample, self._resources)
        winner = trials.shortest(scoring.chosen.values())
        chosen = {"mdl": winner, **scoring.chosen}
        scored = [
            Scored(
                sample.spec_for_file(candidate.spec),
                candidate.dimension,
                candidate.fit_bits,
                trials.bits(place),
                place in trials.lengths,
                scoring.shapes[place],
                scoring.scores[place],
                dict(candidate.details),
            )
            for place, candidate in enumerate(candidates)
        ]
        choices = {
            place: Choice(
                scored[place].dimension,
                *trials.lengths[place],
                scored[place].spec,
                all_details(self._family, candidates[place]),
            )
            for place in set(chosen.values())
        }
        return Selection(
            family=self._family.name,
            size=sample.size,
            reading="bytes" if sample.precision is None else "numbers",
            column=sample.label,
            precision=sample.precision,
            notes=sample.notes,
            choices={criterion: choices[place] for criterion, place in chosen.items()},
            undecided=scoring.undecided,
            inexact=inexact,
            candidates=scored,
            slopes=scoring.slopes,
            structure=structure(scored, winner, candidates[winner], sample.size),
            spec=scored[winner].spec,
            block_size=_block_size(scored[winner].spec, sample.file_size),
            values=sample.values,
        )


def _block_size(spec: str, file_size: int) -> int | None:
    model = registry.method(spec).model
    with blaming(f"model {model.name} failed in block_size"):
        return file_size if file_size > model.block_size() else None
