"""The built-in methods, taken from the registry so that a new one is tested without being listed."""

from mdlzip import discovery


def _variants(plugin):
    """The plugin with each value of a choice, and with the low values and the top of a range."""
    name = f"{plugin.name}@{plugin.revision}"
    for key, option in plugin.options().items():
        low, high = option.between or (0, 0)
        yield from (f"{name}:{key}={value}" for value in option.choices or (low, low + 2, high))
    if not plugin.options():
        yield name


def _of_kind(kind):
    return [text for plugin, _ in discovery.built_in() if plugin.kind == kind for text in _variants(plugin)]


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
