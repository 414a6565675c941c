"""Everything that a plugin imports. The built-in plugins get nothing more. See docs/plugins.md."""

from mdlzip.coding.alphabet import Alphabet, alphabet_of
from mdlzip.coding.channel import Channel
from mdlzip.coding.count_tree import (
    TREE_SIZE,
    tree_add,
    tree_build,
    tree_fill,
    tree_start,
    tree_total,
    tree_weight,
)
from mdlzip.coding.findings import Finding
from mdlzip.coding.run import encoded_size
from mdlzip.coding.split import MAX_PARTS, Split, Stretch
from mdlzip.coding.urn import count_symbols, draw_without_replacement
from mdlzip.errors import DamagedError, LimitError, ModelError, SpecError
from mdlzip.family import Candidate, Family, Search
from mdlzip.hookspecs import hookimpl
from mdlzip.jit.frame import Constant
from mdlzip.jit.kernel import compiled, compiled_unchecked
from mdlzip.jit.primitives import (
    LANES,
    Lanes,
    Table,
    at_least,
    at_most,
    bit_length,
    count_nonzero,
    eight_bytes,
    float_bits,
    from_bits,
    lane_sum,
    last_lane,
    load,
    lookup,
    pick,
    prefetch,
    running_sums,
    shifted,
    splat,
    store,
    to_float,
    to_int,
    where,
    window,
    wrapping_multiply,
)
from mdlzip.jit.tables import scratch, table_of, zeros
from mdlzip.model import (
    AlphabetOption,
    Filter,
    Hindsight,
    Model,
    ModelsOption,
    Plan,
    Planner,
    Predictor,
    ReferenceClass,
    SequentialModel,
)
from mdlzip.numeric.base import NumericClass, NumericModel, preamble_bits
from mdlzip.numeric.extent import Extent
from mdlzip.numeric.gaussian import Gaussian, gaussian_bits
from mdlzip.numeric.headers import recognise, stated_layout
from mdlzip.numeric.integers import fold_sign, integer_bits, receive_between, receive_integer, unfold_sign
from mdlzip.numeric.layout import ENDLESS, Layout
from mdlzip.numeric.samples import Cells, Samples
from mdlzip.numeric.stored import Stored, stored_samples
from mdlzip.numeric.subsets import receive_subset, subset_bits, subset_parameters
from mdlzip.options import Option

__all__ = [
    "ENDLESS",
    "LANES",
    "MAX_PARTS",
    "TREE_SIZE",
    "Alphabet",
    "AlphabetOption",
    "Candidate",
    "Cells",
    "Channel",
    "Constant",
    "DamagedError",
    "Extent",
    "Family",
    "Filter",
    "Finding",
    "Gaussian",
    "Hindsight",
    "Lanes",
    "Layout",
    "LimitError",
    "Model",
    "ModelError",
    "ModelsOption",
    "NumericClass",
    "NumericModel",
    "Option",
    "Plan",
    "Planner",
    "Predictor",
    "ReferenceClass",
    "Samples",
    "Search",
    "SequentialModel",
    "SpecError",
    "Split",
    "Stored",
    "Stretch",
    "Table",
    "alphabet_of",
    "at_least",
    "at_most",
    "bit_length",
    "compiled",
    "compiled_unchecked",
    "count_nonzero",
    "count_symbols",
    "draw_without_replacement",
    "eight_bytes",
    "encoded_size",
    "float_bits",
    "fold_sign",
    "from_bits",
    "gaussian_bits",
    "hookimpl",
    "integer_bits",
    "lane_sum",
    "last_lane",
    "load",
    "lookup",
    "pick",
    "preamble_bits",
    "prefetch",
    "receive_between",
    "receive_integer",
    "receive_subset",
    "recognise",
    "running_sums",
    "scratch",
    "shifted",
    "splat",
    "stated_layout",
    "store",
    "stored_samples",
    "subset_bits",
    "subset_parameters",
    "table_of",
    "to_float",
    "to_int",
    "tree_add",
    "tree_build",
    "tree_fill",
    "tree_start",
    "tree_total",
    "tree_weight",
    "unfold_sign",
    "where",
    "window",
    "wrapping_multiply",
    "zeros",
]
