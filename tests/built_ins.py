"""The built-in methods, taken from the registry so that a new one is tested without being listed."""

from mdlzip import discovery
from mdlzip.model import AlphabetOption

# By option or by "model:option", the values to try where the ends of a range would not do: they depend on
# another option, do not compress, or only repeat another model's work.
_VALUES = {
    "order": (0, 2, 8),
    "alpha": (1e-05, 0.3),
    "laplace:order": (0,),
    "dirichlet:order": (2,),
    # Every kind of prediction: a count tree, weights, and a mixture's bits. Each list compiles anew.
    "bayes:of": ("snml+bayes:of=(kt:order=1+sparse)",),
    "bayes:eta": (),
    "switch:of": (),
    "switch:eta": (0.5,),
    "ctw:floor": (0.0,),
    "ctw:alpha": (),
    "ctw-binary:depth": (2, 256),
    "tree:alpha": (0.3,),
    "tree:split": (255,),
    "nml-mixture:length": (64,),
    "markov:order": ("best", 2, 8),
    "context-tree:depth": ("auto", 2),
    "context-tree:penalty": (0.5,),
    # Every numeric model has these from one base, so one model tries them.
    "dtype": (),
    "channels": (),
    "offset": (),
    "tail": (),
    "planar": (),
    "samples:taps": (16, 256),
    "histogram:dtype": ("i2", "u3be"),
    "histogram:bins": (0, 5),
    "segments:min_size": (),
    "segments:floor": (),
    "segments:penalty": (),
    "segments:cost": (
        "symbols,count=3",
        "normal,count=3",
        "mean,penalty=1e4",
        "bins,count=2",
        "thirds,count=3",
    ),
    "segments:count": (),
    "lags:count": ("0,max_lag=4", "3,max_lag=8"),  # Plain Python takes minutes to search more.
    "lags:max_lag": (8,),
    "lags:noise": (),
    # The lasso's three forms share these. Plain Python is slow to search many lags.
    **dict.fromkeys(("refit", "frames", "cross_lag", "lasso:noise", "lasso-logistic:max_lag"), ()),
    "lasso:penalty": ("l1,max_lag=4", "l0,max_lag=3,cross_lag=1,channels=2"),
    "lasso:max_lag": ("4,refit=no,frames=one,noise=normal",),
    "lasso-logistic:penalty": ("l1,max_lag=2,cross_lag=1", "l0,max_lag=2,cross_lag=1"),
    "normal:unknown": ("location,sigma=60", "scale,mean=60.5"),
    "poisson:luck": (),
    "normal:mean": (),
    "normal:sigma": (),
    # These only guide the reader, which decoding never runs.
    **{f"numbers:{key}": () for key in ("column", "delimiter", "decimal", "header", "missing")},
    "numbers:precision": (-1, 2),
    # Each kind, on three levels' kernels. tests/core/test_mix.py and the goldens have every recipe.
    "mix:use": ("book1", "text6", "tags9", "csv6", "data1", "exe6", "rows9", "nums6", "wave6", "dna1"),
}
# These take a microsecond or more for a byte, so they get shorter inputs.
_SLOW = (
    "bayes",
    "switch",
    "ctw",
    "ctw-binary",
    "nml-mixture",
    "context-tree",
    "segments",
    "histogram",
    "monotone",
    "lags",
    "lasso",
    "lasso-logistic",
    "lasso-density",
    "poisson",
    "geometric",
    "normal",
)


def _values(name, key, option):
    if isinstance(option, AlphabetOption):  # tests/core/test_alphabets.py covers these.
        return ()
    low, high = option.between or (0, 0)
    usual = _VALUES.get(key, option.choices or (low, min(low + 2, high), high))
    return dict.fromkeys(_VALUES.get(f"{name}:{key}", usual))


def variants(plugin):
    """The plugin with each value of a choice, and with the low values and the top of a range."""
    name = f"{plugin.name}@{plugin.revision}"
    return [
        f"{name}:{key}={value}"
        for key, option in plugin.options().items()
        for value in _values(plugin.name, key, option)
    ] or [name]


def affordable(size, method):
    return size // 50 if method.partition("@")[0] in _SLOW else size


def _of_kind(kind):
    return [text for plugin, _ in discovery.built_in() if plugin.kind == kind for text in variants(plugin)]


MODELS = _of_kind("model")
FILTERS = _of_kind("filter")
METHODS = MODELS + [f"{name}/kt@1:order=1" for name in FILTERS]


def defaults():
    """The default of each option that an archive may leave out."""
    return {
        f"{plugin.name}@{plugin.revision}:{key}": option.default
        for plugin, _ in discovery.built_in()
        if plugin.kind in ("model", "filter")
        for key, option in plugin.options().items()
    }
