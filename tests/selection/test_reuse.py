import numpy as np
import pytest

import mdlzip
from mdlzip.plugins import reuse
from mdlzip.plugins.histogram.search import BinSearch
from mdlzip.plugins.lags.search import LagSearch
from mdlzip.plugins.orders.tree_search import _Trees
from mdlzip.plugins.segments.merging import Merged

VALUES = np.random.default_rng(0).integers(0, 2, 4000).cumsum() % 9


@pytest.mark.parametrize(
    ("family", "search"),
    [
        ("tree", _Trees),
        ("histogram", BinSearch),
        ("lags:max_lag=8", LagSearch),
        ("segments:cost=mean", Merged),
    ],
)
def test_select_searches_once_and_keeps_nothing_and_its_specs_work_alone(family, search, monkeypatch):
    calls, start = [], search.__init__
    monkeypatch.setattr(search, "__init__", lambda *given: calls.append(1) or start(*given))
    data = VALUES.astype("u1").tobytes()
    monkeypatch.setattr(reuse, "_held", type(reuse._held)())
    selection = mdlzip.select(data, family, as_bytes=True)
    assert len(calls) == 1
    assert not reuse._held
    for choice in selection.choices.values():
        assert mdlzip.report(data, choice.spec, against="iid").model_bits == pytest.approx(choice.bits)


def test_other_data_and_other_settings_get_their_own_search():
    def search(data, setting):
        return reuse.reused(lambda: {data, setting}, data, setting)

    first = search(b"a", 1)
    assert search(b"a", 1) is first
    assert (search(b"b", 1), search(b"a", 2)) == ({b"b", 1}, {b"a", 2})
