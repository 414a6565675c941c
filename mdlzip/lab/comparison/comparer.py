"""Runs every code on every document."""

import contextlib
import os
import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from typing import Any

from mdlzip.archive.meter import Meter
from mdlzip.archive.workers import Resources
from mdlzip.errors import FileError, SpecError
from mdlzip.jit import cache
from mdlzip.lab import regret_curves
from mdlzip.lab.cluster import cluster
from mdlzip.lab.comparison import libraries
from mdlzip.lab.comparison.cells import Cell, Outcome, Setup
from mdlzip.lab.comparison.codes import DEFAULT_MODELS, Code, Makeup, makeup, named
from mdlzip.lab.comparison.contents import Reader, largest_first
from mdlzip.lab.comparison.crews import crew_on, local_crew
from mdlzip.lab.comparison.dispatcher import Crew, Dispatcher, Job
from mdlzip.lab.comparison.documents import Document, Finder, cause
from mdlzip.lab.comparison.findings import Spool
from mdlzip.lab.comparison.records import Result
from mdlzip.lab.comparison.resuming import Memory
from mdlzip.lab.comparison.sources import own_digest
from mdlzip.lab.comparison.store import Store
from mdlzip.lab.comparison.trips import Trip
from mdlzip.lab.executors import plugin_sources

PathName = str | os.PathLike[str]

_CELL_WEIGHT = 4096  # For progress: about the bytes that could be coded in the time that any cell takes.


def compare(
    paths: PathName | Iterable[PathName],
    models: str | Iterable[str] | None = None,
    *,
    planners: str | Iterable[str] = (),
    baselines: bool | str | Iterable[str] = False,
    against: str | None = None,
    block_size: int | None = None,
    whole: bool = False,
    verify: bool = True,
    fresh: bool = False,
    timeout: float | None = None,
    threads: int = 0,
    memlimit: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
) -> list[Result]:
    """One record for each file and code, file by file. docs/compare.md explains the arguments.

    A cell that fails raises nothing, and has an `error`.
    """
    resources = Resources(threads, memlimit)
    with local_crew(resources, starts_early=scheduler is None and executor is None) as crew:
        comparison = Comparison(
            paths,
            models,
            planners=planners,
            baselines=baselines,
            against=against,
            block_size=block_size,
            whole=whole,
            verify=verify,
            fresh=fresh,
            timeout=timeout,
            resources=resources,
            crew=crew,
        )
        return comparison.run(scheduler, executor)


class Comparison:
    """Making one checks the codes and finds the documents. What `exclude` names is left out of folders."""

    def __init__(
        self,
        paths: PathName | Iterable[PathName],
        models: str | Iterable[str] | None,
        *,
        planners: str | Iterable[str],
        baselines: bool | str | Iterable[str],
        against: str | None,
        block_size: int | None,
        whole: bool,
        verify: bool,
        fresh: bool,
        timeout: float | None,
        resources: Resources,
        crew: Crew,
        exclude: Iterable[str | int] = (),
    ) -> None:
        if not (timeout is None or 0 < timeout < 1e9):
            raise SpecError("the timeout must be a positive number of seconds")
        planners = _listed(planners)
        if models is None:
            models = () if planners else DEFAULT_MODELS
        if isinstance(baselines, bool):
            baselines = libraries.NAMES if baselines else ()
        codes = named(_listed(models), planners, _listed(baselines))
        if not codes:
            raise SpecError("there are no codes to compare")
        self.codes = {code: makeup(code, against, block_size) for code in codes}
        self.meter = Meter()
        self._resources, self._local_crew, self._is_fresh = resources, crew, fresh
        plugins = tuple(plugin_sources().items())
        self._setup = Setup(against, block_size, verify, timeout, plugins, own_digest(), is_local=True)
        with contextlib.suppress(RuntimeError):  # A user with no home folder has no cache.
            exclude = [*exclude, str(cache.folder())]
        names = [os.fsdecode(path) for path in _listed(paths)]
        self.documents = Finder(whole, exclude, resources).find(names)
        if not self.documents:
            raise FileError(f"there are no files to compare in {', '.join(names) or 'an empty list'}")

    def run(self, scheduler: str | None = None, executor: Executor | None = None) -> list[Result]:
        if scheduler is not None and executor is not None:
            raise SpecError("give a scheduler or an executor, not both")
        with contextlib.nullcontext(executor) if scheduler is None else cluster(scheduler) as workers:
            crew = self._local_crew if workers is None else crew_on(workers, self._resources)
            return self._measure(self.documents, self.codes, crew, self.meter)

    def curves(self, results: list[Result]) -> list[regret_curves.ClassCurves]:
        """Regret against n on the largest file. Its prefixes are cells too, so a crash costs only a point."""
        finished = [result for result in results if result.error is None and not result.is_baseline]
        if not finished:
            return []
        name = max(finished, key=lambda result: result.bytes).file
        document = next(document for document in self.documents if document.name == name)
        try:
            with document.open() as stream:
                data = stream.read(regret_curves.LONGEST_PREFIX)
        except OSError as error:
            raise FileError(f"{name}: {cause(error)}") from error
        specs = {result.spec for result in finished if result.file == name}
        codes = {code: parts for code, parts in self.codes.items() if code.spec in specs}
        prefixes = [
            Document(str(len(each)), len(each), "", piped=each) for each in regret_curves.prefixes(data)
        ]
        points = self._measure(prefixes, codes, self._local_crew, Meter())
        return regret_curves.gathered(name, data, ((point.spec, point) for point in points))

    def _measure(
        self, documents: list[Document], codes: dict[Code, Makeup], crew: Crew, meter: Meter
    ) -> list[Result]:
        meter.total = len(codes) * sum(document.size + _CELL_WEIGHT for document in documents)
        with contextlib.ExitStack() as stack:
            setup = self._setup._replace(is_local=crew.is_local)
            memory = Memory(stack.enter_context(contextlib.closing(Store())), setup, codes)
            reader = stack.enter_context(contextlib.closing(Reader(self._resources, setup.is_local)))
            table = _Table(meter)

            def enter(finished: list[tuple[Job, Outcome]]) -> None:
                memory.keep((job.cell, outcome) for job, outcome in finished)
                for (file, cell), outcome in finished:
                    table.add(file, cell.content.size, cell.code, outcome.trip, outcome.error)

            jobs = _jobs(documents, codes, reader, None if self._is_fresh else memory, table)
            Dispatcher(crew, setup, self._resources.memory(), enter).run(jobs)
        return [table.results.pop((document.name, code)) for document in documents for code in codes]


class _Table:
    def __init__(self, meter: Meter) -> None:
        self.results: dict[tuple[str, Code], Result] = {}
        self._meter, self._spool = meter, Spool()

    def add(
        self,
        file: str,
        size: int,
        code: Code,
        trip: Trip | None,
        error: str | None = None,
        resumed: bool = False,
    ) -> None:
        known: dict[str, Any] = {}
        if trip:
            known = {
                key: sys.intern(value) if type(value) is str else value for key, value in trip.figures.items()
            }
            known.update(
                verified=trip.decode_seconds is not None,
                findings=None if trip.findings is None else self._spool.keep(trip.findings),
                bits_per_byte=known["file_bits"] / size if size else None,
                encode_seconds=trip.encode_seconds,
                decode_seconds=trip.decode_seconds,
            )
        with self._meter.block(size + _CELL_WEIGHT):
            self.results[file, code] = Result(
                file=file,
                spec=code.spec,
                is_baseline=code.is_baseline,
                error=error,
                bytes=size,
                resumed=resumed,
                **known,
            )


def _jobs(
    documents: list[Document], codes: dict[Code, Makeup], reader: Reader, memory: Memory | None, table: _Table
) -> Iterator[Job]:
    """The cells that are left to measure. The rest go straight into the table."""
    for document in largest_first(documents):
        try:
            if document.error:
                raise FileError(document.error)
            content = reader.read(document)
        except Exception as error:  # Each decompressor has errors of its own.
            for code in codes:
                table.add(document.name, document.size, code, None, cause(error))
            continue
        for code, parts in codes.items():
            cell = Cell(content, code, parts)
            if memory and (trip := memory.recall(cell)):
                table.add(document.name, content.size, code, trip, resumed=True)
            else:
                yield Job(document.name, cell)


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | bytes | os.PathLike) else list(given)
