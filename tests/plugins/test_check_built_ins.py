"""Every built-in model and filter passes the check, with no warning."""

import pytest

from mdlzip import discovery
from mdlzip.testing import check_model

SPECS = [
    f"{plugin.name}@{plugin.revision}" + "/kt" * (plugin.kind == "filter")
    for plugin, _ in discovery.built_in()
    if plugin.kind in ("model", "filter")
]


@pytest.mark.parametrize("spec", [*SPECS, "kt:order=2,alphabet=ACGT"])
def test_it_passes(spec):
    verdict = check_model(spec, effort=0.05)
    assert {outcome.status for outcome in verdict.checks.values()} == {"passed"}, verdict
