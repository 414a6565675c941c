import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdlzip
from corpora import sources
from mdlzip.plugins.mix.byte_tree import INNER, ByteTree, best_depths
from mdlzip.plugins.mix.recipes import RECIPES
from mdlzip.plugins.mix.stride import find_stride
from mdlzip.plugins.x86 import X86

KINDS = {
    sources.prose: "mix:recipe=prose",
    sources.log: "mix:recipe=text",
    sources.dna: "mix:recipe=dna",
    sources.machine_code: "x86/mix:recipe=x86",
    sources.samples: "mix:recipe=samples",
    sources.table: "mix:recipe=table",
    sources.binary: "mix:recipe=binary",
}


@pytest.mark.parametrize("source", KINDS)
def test_each_kind_of_data_gets_its_recipe_and_beats_xz(source):
    data = sources.draw(source, 200_000)
    archive = mdlzip.compress(data)
    assert mdlzip.report(data).model == KINDS[source]
    assert len(archive) < len(lzma.compress(data))
    assert mdlzip.decompress(archive) == data


def test_each_block_gets_its_own_recipe():
    data = sources.draw(sources.dna, 20_000) + sources.draw(sources.log, 20_000)
    assert mdlzip.report(data, block_size=20_000).model == "mix:recipe=dna + mix:recipe=text"
    assert mdlzip.decompress(mdlzip.compress(data, block_size=20_000)) == data


@pytest.mark.parametrize("size", [131_071, 131_072, 524_287, 524_288, 786_433, 1_048_579])
def test_sizes_around_each_change_of_layout_round_trip(size):
    data = (sources.draw(sources.log, 30_000) * 40)[:size]
    assert mdlzip.decompress(mdlzip.compress(data)) == data


@pytest.mark.parametrize("model", ["x86/mix:recipe=x86", *(f"mix:recipe={name}" for name in RECIPES)])
def test_the_container_of_one_full_block_is_at_most_48_bytes(model):
    # A full block with a long payload needs at most 3 more bytes for each of the two sizes.
    report = mdlzip.report(bytes(120), model)
    assert report.stored_blocks == 0
    assert report.container_bits // 8 + 6 <= 48


@given(counts=st.lists(st.sampled_from([0, 0, 1, 2, 50, 900]), min_size=256, max_size=256).filter(any))
def test_the_byte_tree_leads_to_every_byte_in_no_more_steps_than_nibbles(counts):
    tree = ByteTree(best_depths(b"".join(bytes([byte]) * count for byte, count in enumerate(counts))))
    steps = 0
    for byte in filter(counts.__getitem__, range(256)):
        child = INNER
        while child >= INNER:
            child = tree.child(child - INNER, tree.groups(child - INNER)[byte])
            steps += counts[byte]
        assert child == byte
    assert steps <= 2 * sum(counts)


@pytest.mark.parametrize(("source", "stride"), [(sources.samples, 2), (sources.table, 23)])
def test_the_record_length_is_found(source, stride):
    assert find_stride(sources.draw(source, 50_000)) == stride


@given(code=st.lists(st.sampled_from(b"\xe8\xe9\0\0\xff\xff\x01\x80"), max_size=300).map(bytes))
def test_the_x86_filter_undoes_itself(code):
    assert X86().backward(X86().forward(code)) == code


def test_the_x86_filter_makes_calls_to_one_place_alike():
    calls = b"".join(b"\xe8" + (7 - 5 * n).to_bytes(4, "little", signed=True) for n in range(4))
    filtered = X86().forward(calls)
    assert filtered == filtered[:5] * 4


@pytest.mark.parametrize("copies", [2, 3, 4, 5])
def test_copies_cost_next_to_nothing_however_they_line_up_with_the_segments(copies):
    once = sources.draw(sources.noise, 600_000)
    archive = mdlzip.compress(once * copies)
    assert len(archive) < 1.03 * len(once)
    assert mdlzip.decompress(archive) == once * copies


def test_naming_mix_alone_is_the_default():
    data = sources.draw(sources.machine_code, 20_000)
    assert mdlzip.compress(data, "mix") == mdlzip.compress(data) != mdlzip.compress(data, "mix:recipe=text")


def test_a_column_of_numbers_beats_xz():
    data = "".join(f"{number}\n" for number in range(100_000, 200_000)).encode()
    assert len(mdlzip.compress(data)) < len(lzma.compress(data))


@pytest.mark.parametrize("name", RECIPES)
def test_each_recipe_fits_the_engine(name):
    assert 1 <= len(RECIPES[name].contexts) <= 16
    assert 3 <= RECIPES[name].match_length <= 32
