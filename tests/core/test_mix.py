import io
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mdlzip
from corpora import sources
from mdlzip.archive.frames import read_headers
from mdlzip.plugins.mix import recipes
from mdlzip.plugins.mix.byte_tree import INNER, ByteTree, best_depths
from mdlzip.plugins.mix.features.code import Code, CodePast
from mdlzip.plugins.mix.mixing import OWN_WEIGHTS
from mdlzip.plugins.mix.recipe import ALL, Context, Recipe
from mdlzip.plugins.mix.stride import find_stride


@pytest.mark.parametrize("size", [131_071, 131_072, 524_287, 524_288, 786_433, 1_048_579, 2_097_153])
@pytest.mark.parametrize("recipe", ["text1", "text6"])
def test_sizes_around_each_change_of_layout_round_trip(size, recipe):
    data = (sources.draw(sources.log, 30_000) * 70)[:size]
    assert mdlzip.decompress(mdlzip.compress(data, f"mix:use={recipe}")) == data


@pytest.mark.parametrize("model", ["x86/mix:use=exe6", "wrt/mix:use=book6", "lms/mix:use=wave6"])
def test_the_container_of_one_full_block_is_at_most_48_bytes(model):
    [header] = read_headers(io.BytesIO(mdlzip.compress(bytes(500), model)))
    assert header.spec == model
    size = 16 << 20
    largest = header._replace(size=size, filtered_size=2 * size, payload_size=size - 1)
    assert largest.frame_size - largest.payload_size <= 48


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
    assert find_stride(sources.draw(source, 50_000)).length == stride


@pytest.mark.parametrize("copies", [2, 3, 4, 5])
def test_copies_cost_next_to_nothing_however_they_line_up_with_the_segments(copies):
    once = sources.draw(sources.noise, 600_000)
    archive = mdlzip.compress(once * copies, "mix:use=data6")
    assert len(archive) < 1.03 * len(once)
    assert mdlzip.decompress(archive) == once * copies


@pytest.mark.parametrize("recipe", ["text1", "dna1"])
def test_a_blend_survives_surprises_after_long_certainty(recipe):
    # The first and the last branch are where rounding can leave a share outside 0 to 1.
    data = b"".join(bytes([usual]) * 9000 + bytes([rare]) for usual in (0, 255, 15) for rare in (255, 0, 240))
    archive = mdlzip.compress(data, f"mix:use={recipe}")
    assert len(archive) < len(data) / 50
    assert mdlzip.decompress(archive) == data


def test_a_blend_learns_a_loaded_die():
    weights = [8, 4, 2, 1, 1]  # Its entropy is 1.875 bits.
    data = bytes(random.Random(1).choices(b"abcde", weights, k=400_000))
    assert 1.87 < 8 * len(mdlzip.compress(data, "mix:use=dna1")) / len(data) < 1.92


def test_a_blend_gives_the_same_bytes_without_a_compiler(monkeypatch):
    data = sources.draw(sources.log, 1200)
    archive = mdlzip.compress(data, "mix:use=text1")
    monkeypatch.setenv("MDLZIP_PLAIN", "1")
    assert mdlzip.compress(data, "mix:use=text1") == archive


@pytest.mark.parametrize(
    "instruction",
    [
        "55",  # push rbp
        "89 e5",  # mov ebp, esp
        "8b 45 08",  # mov eax, [rbp+8]
        "8b 44 24 10",  # mov eax, [rsp+16]
        "8b 04 85 00 10 00 00",  # mov eax, [rax*4+4096]
        "8d 05 01 02 03 04",  # lea eax, [rip+...]
        "c7 84 24 00 01 00 00 05 00 00 00",  # mov dword [rsp+256], 5
        "83 c4 10",  # add esp, 16
        "e8 00 00 00 00",  # call
        "0f 84 10 00 00 00",  # je
        "0f b6 47 01",  # movzx eax, byte [rdi+1]
        "0f 38 00 c1",  # pshufb mm0, mm1
    ],
)
def test_x86_instructions_end_where_they_should(instruction):
    code, past, ends = Code(Recipe((Context(instruction=ALL),))), CodePast(), []
    for byte in bytes.fromhex(instruction):
        code.advance(past, byte)
        ends.append(past.instruction == 0)
    assert ends == [False] * (len(ends) - 1) + [True]


@pytest.mark.parametrize("name", recipes.NAMES)
def test_each_recipe_fits_the_engine(name):
    recipe = recipes.load(name)
    assert 1 <= len(recipe.contexts) <= 16 - len(recipe.selectors)
    assert recipe.match_length == 0 or 4 <= recipe.match_length <= 32
    assert len(recipe.weights) == (0 if recipe.effort.blends else OWN_WEIGHTS * (len(recipe.contexts) + 1))
    assert not (recipe.effort.blends and recipe.selectors)
    assert recipe.rates.first_step <= 1
