"""The three models and their options. The codes themselves are imported only when one is used."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from mdlzip.kit import Channel, Finding, NumericModel, Option, Samples, SpecError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from mdlzip.plugins.parametric.normal import NormalCode
    from mdlzip.plugins.parametric.stream import Code

_FORMS = {
    "jeffreys": "Jeffreys' mixture",
    "snml": "sequential NML",
    "two-part": "two-part code",
    "nml": "NML",
}
_FORM_HELP = "which universal code"
_WIDEST = 2.0**53


def working_memory(size: int) -> int:
    """A channel's sorted copy and what is counted from it, and a few numbers for each channel."""
    return 24 * size + 400 * min(size, 1 << 16) + (256 << 10)


class _Parametric(NumericModel):
    universal = True
    form = Option("jeffreys", _FORM_HELP, choices=list(_FORMS))

    def code(self) -> Code:
        raise NotImplementedError

    def repair(self) -> tuple[str, str]:
        """What makes a code of a family whose Shtarkov sum is infinite: its name, and what it means here."""
        raise NotImplementedError

    def fit_numbers(self, values: NDArray[np.int64], channels: int) -> Sequence[int]:
        from mdlzip.plugins.parametric import stream

        return stream.fit(self.code(), values, channels)

    def run_numbers(self, channel: Channel, samples: Samples) -> Iterator[Finding]:
        from mdlzip.plugins.parametric import stream

        repair, meaning = self.repair()
        row = self.name, _FORMS.get(self.form, "NML"), repair
        note = f"The Shtarkov sum is infinite, so every code needs a repair. {meaning}"
        heading = Finding("The code", ("family", "form", "repair"), [row], note)
        return stream.run(self.code(), channel, samples, heading)

    def natural_class(self) -> str:
        return self.name

    def memory(self, size: int) -> int:
        return super().memory(size) + working_memory(size)


class _Counts(_Parametric):
    def repair(self) -> tuple[str, str]:
        if self.form in ("jeffreys", "snml"):
            return "conditional", "Each channel's first count is sent by a universal code for integers."
        return "restricted range", "The mean is at most the greatest count."


class Poisson(_Counts):
    """Poisson counts of unknown mean."""

    name = "poisson"
    form = Option("jeffreys", _FORM_HELP, choices=[*_FORMS, "luckiness"])
    luck = Option(1.0, "luckiness is exp(-luck mean / greatest count)", between=(0.01, 8.0), implied=True)

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        if "luck" in given and self.form != "luckiness":
            raise SpecError("poisson: luck needs form=luckiness")

    def code(self) -> Code:
        from mdlzip.plugins.parametric.counts import PoissonCode

        return PoissonCode(self.form, self.luck if self.form == "luckiness" else 0.0)

    def repair(self) -> tuple[str, str]:
        if self.form == "luckiness":
            return "luckiness", f"A mean has the weight exp(-{self.luck:g} mean / greatest count)."
        return super().repair()


class Geometric(_Counts):
    """Geometric counts from 0 up, of unknown mean."""

    name = "geometric"

    def code(self) -> Code:
        from mdlzip.plugins.parametric.counts import GeometricCode

        return GeometricCode(self.form)


class NormalOptions:
    """Shared by the model and the class."""

    unknown = Option("both", "what is not known", choices=["both", "location", "scale"], implied=True)
    mean = Option(0.0, "the known mean, with unknown=scale", between=(-_WIDEST, _WIDEST), implied=True)
    sigma = Option(1.0, "the known sigma, with unknown=location", between=(0.01, _WIDEST), implied=True)

    def __init__(self, /, **given: Any) -> None:
        super().__init__(**given)
        for known, unknown in ("mean", "scale"), ("sigma", "location"):
            if known in given and self.unknown != unknown:
                raise SpecError(f"normal: {known} needs unknown={unknown}")

    def code_in(self, form: str) -> NormalCode:
        from mdlzip.plugins.parametric.normal import NormalCode

        mean = self.mean if self.unknown == "scale" else None
        return NormalCode(form, mean, self.sigma if self.unknown == "location" else None)


class Normal(NormalOptions, _Parametric):
    """Rounded normal samples of unknown mean, sigma or both."""

    name = "normal"

    def code(self) -> Code:
        return self.code_in(self.form)

    def repair(self) -> tuple[str, str]:
        if self.form == "two-part":
            return "restricted range", "What is unknown lies within the samples' range."
        if self.form == "nml":
            return "luckiness", "It favours a mean in the samples' range, and a sigma near one that is sent."
        first = "two samples are" if self.unknown == "both" else "sample is"
        return "conditional", f"Each channel's first {first} uniform. Here jeffreys and snml are one code."

    def natural_class(self) -> str:
        given = [f"{key}={value}" for key, value in self.settings().items() if key in vars(NormalOptions)]
        return "normal" + ":" * bool(given) + ",".join(given)
