"""The fits that a stream has sent, laid out for the loop that draws its data."""

from mdlzip.kit import Channel, DamagedError, Table, compiled, zeros
from mdlzip.plugins.lasso.dictionary import Dictionary
from mdlzip.plugins.lasso.fit import Fit


class Fits:
    """Every frame's terms, channel after channel. A frame has no more terms than rows."""

    def __init__(self, most_terms: int, most_frames: int) -> None:
        self.frames = 0
        self.stops, self.firsts = zeros(most_frames, "q"), zeros(most_frames + 1, "q")
        """The row that ends each frame, and its first term."""
        self.features, self.steps, self.places, self.starts = (zeros(most_terms, "q") for _ in range(4))
        self.coefficients = zeros(most_terms, "d")

    @compiled
    def receive(self, channel: Channel, dictionary: Dictionary, frames: Table, fit: Fit) -> None:
        stop = 0
        for frame in range(len(frames)):
            fit.receive_vector(channel)
            if fit.count > frames[frame]:
                raise DamagedError("a frame has more terms than samples")
            for term in range(fit.count):
                fit.groups[term] = dictionary.source(fit.features[term])
            fit.receive_places(channel)
            stop += frames[frame]
            self._add(fit, dictionary, stop)

    def _add(self, fit: Fit, dictionary: Dictionary, stop: int) -> None:
        first = self.firsts[self.frames]
        for term in range(fit.count):
            self.features[first + term], self.steps[first + term] = fit.features[term], fit.steps[term]
            self.places[first + term] = fit.places[term]
            self.starts[first + term] = dictionary.start(fit.features[term])
            self.coefficients[first + term] = fit.coefficient(term)
        self.stops[self.frames] = stop
        self.frames += 1
        self.firsts[self.frames] = first + fit.count

    def total(self, frame: int, planes: Table, row: int) -> float:
        """Each coefficient times its feature. Lag 1 has only just been drawn, so it is needed last."""
        total = 0.0
        for term in range(self.firsts[frame + 1] - 1, self.firsts[frame] - 1, -1):
            total += self.coefficients[term] * planes[self.starts[term] + row]
        return total

    def terms(self, frame: int) -> tuple[Table, Table]:
        """Their starts and their coefficients."""
        terms = slice(self.firsts[frame], self.firsts[frame + 1])
        return self.starts[terms], self.coefficients[terms]

    def recall(self, frame: int, dictionary: Dictionary, fit: Fit) -> None:
        """Make `fit` that of a frame. It must be new, or hold the frame before."""
        if fit.count:
            fit.last_place, fit.count = fit.places[fit.count - 1], 0
        for term in range(self.firsts[frame], self.firsts[frame + 1]):
            feature = self.features[term]
            fit.add(feature, dictionary.source(feature), self.steps[term], self.places[term])
