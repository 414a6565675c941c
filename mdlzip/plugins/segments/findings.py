"""What the data are like between the cuts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Finding, Samples, Table
from mdlzip.plugins.segments.stream import cut_bits


def means_and_deviations(values: NDArray[Any], edges: NDArray[np.int64]) -> NDArray[np.float64]:
    starts, lengths = edges[:-1], np.diff(edges)
    distances = values.astype(np.float64)
    firsts = distances[starts]
    distances -= np.repeat(firsts, lengths)  # Or the sums of large numbers would lose their last digits.
    rests = np.add.reduceat(distances, starts) / lengths
    distances -= np.repeat(rests, lengths)
    return np.array([firsts + rests, np.sqrt(np.add.reduceat(distances * distances, starts) / lengths)])


def commonest_and_shares(symbols: NDArray[Any], edges: NDArray[np.int64]) -> tuple[list[int], list[float]]:
    """Of each segment, for symbols from 0 to 255."""
    commonest, shares = [], []
    for segment in np.split(symbols, edges[1:-1]):
        counts = np.bincount(segment)
        commonest.append(int(counts.argmax()))
        shares.append(float(counts.max() / len(segment)))
    return commonest, shares


def describe(cost: str, edges: Table, samples: Samples) -> Iterator[Finding]:
    count, places = len(edges) - 1, np.array(edges)
    bits = 0.0 if cost == "uniform" else cut_bits(count - 1, samples.count)
    yield Finding("The change points", ("cost", "segments", "cuts_bits"), [(cost, count, bits)])
    values = np.asarray(samples.history)
    if cost == "symbols" and 0 <= samples.low <= samples.high <= 255:
        commonest, shares = commonest_and_shares(values, places)
        columns: dict[str, Any] = {
            "commonest": [int(samples.zero + samples.unit * each) for each in commonest],
            "share": shares,
        }
    else:
        means, deviations = means_and_deviations(values, places) * samples.unit
        columns = {"mean": samples.zero + means, "deviation": deviations}
    yield Finding(
        "The segments",
        ("start", "length", *columns),
        list(zip(edges[:-1], np.diff(places), *columns.values(), strict=True)),
        "Starts and lengths count samples, and not bytes.",
    )
