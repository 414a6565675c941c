"""The plugin that docs/parts.md builds from the built-ins' parts."""

import pytest

import mdlzip
from corpora import sources
from mdlzip.testing import check_model
from tests.core.oracles import dirichlet_bits
from tests.test_docs import blocks

TEXT = sources.draw(sources.prose, 30_000)


@pytest.fixture(autouse=True)
def _page(tmp_path):
    (tmp_path / "page.py").write_text("\n".join(blocks("docs/parts.md", "python")))
    mdlzip.load_plugin(tmp_path / "page.py")


def test_skip_is_a_dirichlet_code_in_each_context():
    padded = bytes(2) + TEXT
    followers = [
        bytes(b for a, b in zip(padded, TEXT, strict=False) if a == context) for context in set(padded)
    ]
    expected = sum(dirichlet_bits(bytes_, 0, 0.05) for bytes_ in followers)
    assert mdlzip.report(TEXT, "skip").model_bits == pytest.approx(expected, abs=1e-3)


def test_blend_passes_the_check_and_beats_every_order_of_kt():
    check_model("blend")
    best = min(mdlzip.report(TEXT, f"kt:order={order}").model_bits for order in range(5))
    assert mdlzip.report(TEXT, "blend").model_bits < 0.9 * best
