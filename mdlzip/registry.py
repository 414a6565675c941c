"""Turns a spec into plugins that are ready to run. A name is only ever a key into what is installed."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

from mdlzip import discovery, spec
from mdlzip.coding.alphabet import Alphabet, alphabet_of
from mdlzip.discovery import Entry
from mdlzip.errors import ModelError, SpecError, UnsupportedError, blaming, describe
from mdlzip.model import (
    AlphabetOption,
    Components,
    Filter,
    Model,
    ModelsOption,
    SequentialModel,
    check_prediction,
    is_stepwise,
)
from mdlzip.options import Plugin
from mdlzip.spec import Origin, Stage, StageList

P = TypeVar("P", bound=Plugin)
Finder = Callable[[Stage, type[Plugin]], Entry]

MAX_COMPONENTS = 16
"""In one spec, at every depth. With MAX_NESTING it bounds what an archive can ask to have compiled."""
MAX_NESTING = 3


class Method(NamedTuple):
    """How a block is coded."""

    filter: Filter | None
    model: Model
    stages: list[Stage]
    """What is installed here, with every option spelled out."""

    @property
    def spec(self) -> str:
        """The text that an archive stores."""
        return "/".join(map(str, self.stages))

    @property
    def label(self) -> str:
        """The text that `-m` takes."""
        return "/".join(str(_without_origins(stage)) for stage in self.stages)

    @property
    def is_outside(self) -> bool:
        return bool(self.origins)

    @property
    def origins(self) -> list[Origin]:
        """Those of its outside plugins, components included."""
        return [stage.origin for stage in _with_components(self.stages) if stage.origin]

    def edited_since(self, stored_spec: str) -> list[Stage]:
        """The stages of the spec that this was read from, whose plugins are no longer those that wrote it."""
        return list(_edited(spec.parse(stored_spec), self.stages))


def method(text: str) -> Method:
    """The method that a user names. Without a revision, it is the newest."""
    return _method(spec.parse(text), _entry_named)


def stored_method(text: str) -> Method:
    """The method that an archive names. Without a revision, it is the first."""
    try:
        return _method(spec.parse(text), _entry_stored)
    except SpecError as error:
        raise UnsupportedError(f"a later release may be needed to read it: {error}") from error


def create(base: type[P], text: str) -> P:
    """The planner, reference class or bare model that a user names."""
    stage = _only_stage(base, text)
    return _instance(base, stage, _entry_named(stage, base), _entry_named)


def origin_of(base: type[Plugin], text: str) -> Origin | None:
    """Where the plugin that `create` would make comes from. None for a built-in."""
    return _entry_named(_only_stage(base, text), base).origin


def over_alphabet(base: type[Plugin], text: str, alphabet: Alphabet) -> str:
    """The text with this alphabet added, if the plugin takes one and the text gives none."""
    stage = _only_stage(base, text)
    return str(_inheriting(stage, _entry_named(stage, base), alphabet))


def available() -> list[Entry]:
    """Every plugin that a user can name."""
    taken = {(entry.plugin.kind, entry.plugin.name) for entry in discovery.built_in()}
    return discovery.built_in() + [
        e for e in discovery.outside() if (e.plugin.kind, e.plugin.name) not in taken
    ]


def _only_stage(base: type[Plugin], text: str) -> Stage:
    *filters, stage = spec.parse(text)
    if filters:
        raise SpecError(f"a {base.kind} takes no filter")
    return stage


def _inheriting(stage: Stage, entry: Entry, alphabet: Alphabet) -> Stage:
    option = entry.plugin.options().get("alphabet")
    if not isinstance(option, AlphabetOption) or "alphabet" in stage.settings or alphabet == option.default:
        return stage
    try:
        return stage._replace(settings=stage.settings | {"alphabet": option.checked(alphabet)})
    except ValueError:  # It keeps its own, and whoever needs the two to agree says so.
        return stage


def _method(stages: list[Stage], find: Finder) -> Method:
    found = [*((stage, find(stage, Filter)) for stage in stages[:-1]), (stages[-1], find(stages[-1], Model))]
    filters = [_instance(Filter, *pair, find) for pair in found[:-1]]
    model = _instance(Model, *found[-1], find)
    spelled = [
        _spelled_out(plugin, entry) for plugin, (_, entry) in zip([*filters, model], found, strict=True)
    ]
    return Method(filters[0] if filters else None, model, spelled)


def _instance(base: type[P], stage: Stage, entry: Entry, find: Finder, depth: int = 0) -> P:
    settings = dict(stage.settings)
    for key, option in entry.plugin.options().items():
        if isinstance(option, ModelsOption):
            text = settings.get(key, option.default)
            settings[key] = _components(stage, text, _alphabet(stage, entry), find, depth + 1)
    try:
        plugin = entry.plugin(**settings)
    except (SpecError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise ModelError(f"{base.kind} {stage.name} failed in its constructor: {describe(error)}") from error
    assert isinstance(plugin, base)
    return plugin


def _alphabet(stage: Stage, entry: Entry) -> Alphabet:
    """The alphabet that a plugin will have once it is made."""
    option = entry.plugin.options().get("alphabet")
    if isinstance(option, AlphabetOption) and "alphabet" in stage.settings:
        return option.value(stage.name, "alphabet", stage.settings["alphabet"])
    return alphabet_of(entry.plugin)


def _components(owner: Stage, text: str, alphabet: Alphabet, find: Finder, depth: int) -> Components:
    if depth > MAX_NESTING:
        raise SpecError(f"models nest at most {MAX_NESTING} deep")
    models, stages = [], []
    for listed in spec.parse_list(text):
        model, stage = _component(owner, listed, alphabet, find, depth)
        models.append(model)
        stages.append(stage)
        if _total(models) > MAX_COMPONENTS:
            raise SpecError(f"{owner.name} takes at most {MAX_COMPONENTS} models, with those inside them")
    components = Components(spec.list_text(stages))
    components.models, components.stages = tuple(models), tuple(stages)
    components.labels = tuple(spec.list_text([_without_origins(stage)]) for stage in stages)
    return components


def _component(
    owner: Stage, stage: Stage, alphabet: Alphabet, find: Finder, depth: int
) -> tuple[SequentialModel, Stage]:
    entry = find(stage, Model)
    if not is_stepwise(entry.plugin):
        names = ", ".join(sorted({plugin.name for plugin, _ in available() if is_stepwise(plugin)}))
        raise SpecError(
            f"{owner.name} cannot mix {stage.name}, which does not predict one symbol at a time; "
            f"choose from: {names}"
        )
    model = _instance(SequentialModel, _inheriting(stage, entry, alphabet), entry, find, depth)
    with blaming(f"model {model.name}"):
        check_prediction(model)
    if alphabet_of(model) != alphabet:
        raise SpecError(
            f"{owner.name} runs over {alphabet}, but {stage.name} over {alphabet_of(model)}; "
            f"they must agree, as in {owner.name}:alphabet={alphabet_of(model)},of=..."
        )
    spelled = _spelled_out(model, entry)
    if isinstance(spelled.settings.get("alphabet"), Alphabet):
        del spelled.settings["alphabet"]  # It is inherited.
    return model, spelled


def _total(models: Iterable[Model]) -> int:
    """How many these are, with all the models inside them."""
    return sum(
        1 + sum(_total(value.models) for value in vars(model).values() if isinstance(value, Components))
        for model in models
    )


def _lists_in(stage: Stage) -> dict[str, Components]:
    return {key: value for key, value in stage.settings.items() if isinstance(value, Components)}


def _with_components(stages: Iterable[Stage]) -> Iterator[Stage]:
    for stage in stages:
        yield stage
        for components in _lists_in(stage).values():
            yield from _with_components(components.stages)


def _without_origins(stage: Stage) -> Stage:
    labels = {key: StageList("+".join(components.labels)) for key, components in _lists_in(stage).items()}
    return stage._replace(settings=stage.settings | labels, origin=None)


def _edited(written: list[Stage], installed: Iterable[Stage]) -> Iterator[Stage]:
    for then, now in zip(written, installed, strict=True):
        if then.origin != now.origin:
            yield then
        for key, components in _lists_in(now).items():
            if key in then.settings:
                yield from _edited(spec.parse_list(then.settings[key]), components.stages)


def _spelled_out(plugin: Plugin, entry: Entry) -> Stage:
    settings = {
        key: value if isinstance(value, str) else str(value) for key, value in plugin.settings().items()
    }
    return Stage(plugin.name, plugin.revision if plugin.revision > 1 else None, settings, entry.origin)


def _outside_called(name: str, base: type[Plugin]) -> list[Entry]:
    return discovery.called(name, base, discovery.outside())


def _entry_named(stage: Stage, base: type[Plugin]) -> Entry:
    # Built-ins come first, so nothing can shadow one.
    entries = discovery.built_in_called(stage.name, base) or _outside_called(stage.name, base)
    if not entries:
        names = sorted({entry.plugin.name for entry in available() if issubclass(entry.plugin, base)})
        raise SpecError(f"there is no {base.kind} {stage.name!r}; choose from: {', '.join(names)}")
    packages = {entry.origin and entry.origin.package for entry in entries}
    if len(packages) > 1 or len({entry.plugin.revision for entry in entries}) < len(entries):
        raise SpecError(f"{base.kind} {stage.name!r} comes from {_origins(entries)}; remove all but one")
    wanted = [entry for entry in entries if stage.revision in (None, entry.plugin.revision)]
    if not wanted:
        raise SpecError(f"{stage.name} has no revision {stage.revision}, only {_revisions(entries)}")
    return max(wanted, key=lambda entry: entry.plugin.revision)


def _entry_stored(stage: Stage, base: type[Plugin]) -> Entry:
    # The origin keeps an outside plugin's archives readable if a built-in later takes its name.
    entries = (_outside_called if stage.origin else discovery.built_in_called)(stage.name, base)
    revision = stage.revision or 1
    wanted = [entry for entry in entries if entry.plugin.revision == revision]
    if len(wanted) > 1 and stage.origin:
        wanted = [e for e in wanted if e.origin and e.origin.package == stage.origin.package] or wanted
    if len(wanted) == 1:
        return wanted[0]
    source = stage.origin or "a later release of mdlzip"
    needs = f"it needs {base.kind} {stage.name!r} revision {revision}, from {source}"
    if wanted:
        raise UnsupportedError(f"{needs}, but that name comes from {_origins(wanted)}; remove all but one")
    if entries:
        raise UnsupportedError(f"{needs}, but only revision {_revisions(entries)} is installed")
    advice = "; install it, or give its file with --plugin" if stage.origin else ""
    raise UnsupportedError(f"{needs}, which is not installed{advice}")


def _origins(entries: list[Entry]) -> str:
    origins = sorted({str(entry.origin) for entry in entries})
    return " and ".join(origins) if len(origins) > 1 else f"two modules, both of {origins[0]}"


def _revisions(entries: list[Entry]) -> str:
    return ", ".join(map(str, sorted({entry.plugin.revision for entry in entries})))
