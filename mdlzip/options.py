"""What every kind of plugin has: a name, a revision and typed options."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from typing import Any, ClassVar, Generic, TypeVar

from mdlzip.errors import ModelError, SpecError

T = TypeVar("T", bound=float | str)

_KINDS: dict[type, str] = {int: "an integer", float: "a number", str: "text"}


class Option(Generic[T]):
    """A setting with the type of its default, declared as a class attribute of a plugin.

    An `implied` option is left out of archives and labels while it has its default, which can never change.
    """

    def __init__(
        self,
        default: T,
        help: str,
        *,
        between: tuple[T, T] | None = None,
        choices: Sequence[T] = (),
        implied: bool = False,
    ) -> None:
        self.implied = implied
        self.default: T = default
        self.help = help
        self.between: tuple[Any, Any] | None = between
        self.choices: Sequence[T] = choices
        if type(default) not in _KINDS and not isinstance(default, str):
            raise ModelError(f"an option's default is an int, a float or a str, not {default!r}")
        try:
            self.checked(default)
        except ValueError:
            raise ModelError(f"an option's default, {default!r}, must be {self.allowed}") from None

    def __get__(self, plugin: object, owner: type) -> T:
        return self.default  # Reached only on the class: an instance holds its own value.

    @property
    def allowed(self) -> str:
        """The valid values, in words."""
        if self.choices:
            return "one of " + ", ".join(map(str, self.choices))
        kind = _KINDS.get(type(self.default), "text")
        return f"{kind} from {self.between[0]} to {self.between[1]}" if self.between else kind

    def checked(self, given: object) -> T:
        """The value that `given` spells. Raises ValueError if it is not allowed."""
        value: Any = type(self.default)(str(given))
        if self.choices and value not in self.choices:
            raise ValueError(value)
        if self.between and not self.between[0] <= value <= self.between[1]:
            raise ValueError(value)
        return value

    def value(self, plugin: str, key: str, given: object) -> T:
        """As `checked`, with an error for users."""
        try:
            return self.checked(given)
        except ValueError:
            raise SpecError(f"{plugin}: {key} must be {self.allowed}, not {given!r}") from None


class Plugin:
    """The base of models, filters, planners and reference classes. Its docstring's first line is listed."""

    kind: ClassVar[str]
    name: ClassVar[str]
    revision: ClassVar[int] = 1

    def __init__(self, /, **given: Any) -> None:
        options = self.options()
        for key in given.keys() - options.keys():
            valid = f"its options are: {', '.join(options)}" if options else "it has none"
            raise SpecError(f"{self.name} has no option {key!r}; {valid}")
        for key, option in options.items():
            setattr(self, key, option.value(self.name, key, given[key]) if key in given else option.default)

    @classmethod
    def options(cls) -> dict[str, Option[Any]]:
        return _options_of(cls)  # type: ignore[arg-type]  # mypy takes a class for unhashable.

    def settings(self) -> dict[str, Any]:
        """The value of every option, but for those that are implied."""
        return {
            key: getattr(self, key)
            for key, option in self.options().items()
            if not (option.implied and getattr(self, key) == option.default)
        }


@functools.cache
def _options_of(plugin: Any) -> dict[str, Option[Any]]:
    attributes = {key: value for base in reversed(plugin.__mro__) for key, value in vars(base).items()}
    return {key: value for key, value in attributes.items() if isinstance(value, Option)}
