"""A small learned predictor in NumPy: mdlzip --plugin examples/learned.py -m learned FILE

It is softmax regression on hashed contexts, trained by AdaGrad as it codes, so it sends no weights.
Its arithmetic is the same on every CPU: + - * / and sqrt on each entry, max, and cumsum, which adds in
order. np.exp, `@` and `sum` are not, and an archive that one machine wrote could fail on another.
"""

import numpy as np
from numpy.typing import NDArray

from mdlzip.kit import Option, SequentialModel

ORDERS = 5  # The contexts are the last 0 to 4 bytes.
ROWS = 4093  # For each order. A prime, so that a remainder will do for a hash.


def softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    weights = 1 + np.maximum(scores - scores.max(), -16.0) / 64
    for _ in range(6):  # (1 + x/64)**64 stands in for exp(x).
        weights *= weights
    return weights / np.cumsum(weights)[-1]


class Regression:
    def __init__(self, rate: float) -> None:
        self.rate = rate
        self.weights = np.zeros((ORDERS, ROWS, 256))
        self.squares = np.zeros((ORDERS, ROWS))  # Of each row's gradients so far.
        self.rows = np.zeros(ORDERS, np.int64)
        self.prediction = np.zeros(256)

    def predict(self) -> NDArray[np.float64]:
        scores = np.zeros(256)
        for order in range(ORDERS):
            scores += self.weights[order, self.rows[order]]
        self.prediction[:] = softmax(scores)
        return self.prediction

    def update(self, byte: int) -> None:
        gradient = self.prediction.copy()
        gradient[byte] -= 1
        for order in range(ORDERS - 1, -1, -1):
            row = self.rows[order]
            self.squares[order, row] += gradient[byte] * gradient[byte]
            self.weights[order, row] -= gradient * (self.rate / np.sqrt(1 + self.squares[order, row]))
            if order:
                self.rows[order] = (self.rows[order - 1] * 256 + byte) % ROWS


class Learned(SequentialModel):
    """Softmax regression on the last four bytes, learnt online."""

    name = "learned"
    native = True  # Compiles predict and update. With False they may call any library.
    rate = Option(2.0, "the learning rate", between=(0.01, 10.0))

    def predictor(self, size: int) -> Regression:
        return Regression(self.rate)

    def memory(self, size: int) -> int:
        return 8 * ORDERS * ROWS * 258
