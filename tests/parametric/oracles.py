"""The textbook codes, from SciPy and closed forms. Lengths are in bits, and leave out the range."""

import math

import numpy as np
from scipy import optimize, special, stats

LN2 = math.log(2)


def universal_bits(value):
    bits = (int(value) + 1).bit_length()
    return bits - 1 + math.log2(bits * (bits + 1))


def log_peak(total):
    """ln(S^S e^-S / S!)"""
    total = np.asarray(total, float)
    large = np.maximum(total, 1000)
    stirling = -np.log(2 * np.pi * large) / 2 - 1 / (12 * large)
    return np.where(total < 1000, special.xlogy(total, total) - total - special.gammaln(total + 1), stirling)


def poisson_bits(x, mean):
    # Against each count's own best mean, so that no large terms cancel.
    deviance = special.xlog1py(x, (x - mean) / mean) - (x - mean)
    return float((deviance - log_peak(x)).sum() / LN2)


def geometric_bits(x, mean):
    return float(len(x) * math.log1p(mean) + x.sum() * math.log1p(1 / mean)) / LN2


FIXED = {"poisson": poisson_bits, "geometric": geometric_bits}


def best_bits(family, x):
    return FIXED[family](x, x.mean())


def jeffreys_bits(family, x):
    """The mixture of the whole sample over that of its first count."""
    n, total, first = len(x), float(x.sum()), float(x[0])
    if family == "geometric":
        nats = special.betaln(first + 0.5, 1) - special.betaln(total + 0.5, n)
        return universal_bits(first) + nats / LN2

    def log_over_best(total, n):
        """Gamma(S + 1/2) / n^(S + 1/2) over e^-S (S / n)^S"""
        return math.log(special.poch(total + 1, -0.5)) - log_peak(total) - math.log(n) / 2

    nats = log_over_best(first, 1) + log_peak(first) - log_over_best(total, n)
    return universal_bits(first) + best_bits(family, x) + float(nats) / LN2


def snml_bits(family, x):
    """Each step's normaliser by brute force."""
    nats = 0.0
    for t in range(1, len(x)):
        past = int(x[:t].sum())
        if family == "poisson":
            j = np.arange(3 * x.max() + 200)
            logs = special.xlogy(past + j, past + j) - j - j * math.log(t + 1) - special.gammaln(j + 1)
            tail = 0.0
        else:
            m = past + np.arange(200_000 if t < 8 else 100 * x.max() + 1000, dtype=float)
            logs = -special.xlog1py(m, (t + 1) / np.maximum(m, 1)) - (t + 1) * np.log(m + t + 1)
            tail = (m[-1] + (t + 1) / 2) / t * math.exp(logs[-1] - logs.max())  # It falls as m^-(t + 1).
        nats += math.log(np.exp(logs - logs.max()).sum() + tail) + logs.max() - logs[x[t]]
    return universal_bits(x[0]) + nats / LN2


def log2_restricted_sum(family, n, most):
    total = np.arange(n * most + 1, dtype=float)
    if family == "poisson":
        return special.logsumexp(log_peak(total)) / LN2
    ways = special.gammaln(total + n) - special.gammaln(total + 1) - special.gammaln(n)
    best = special.xlogy(total, total / (total + n)) + n * np.log(n / (total + n))
    return special.logsumexp(ways + best) / LN2


def log2_luckiness_sum(n, b):
    """Lambert's closed form, for the luckiness exp(-b mean)."""
    return -math.log2(1 + special.lambertw(-n / (n + b) / math.e).real)


def two_part_bits(family, x):
    """The best of every point of the grid."""
    arc, mean_at = {
        "poisson": (lambda mean: 2 * math.sqrt(mean), lambda arc: arc * arc / 4),
        "geometric": (lambda mean: 2 * math.asinh(math.sqrt(mean)), lambda arc: math.sinh(arc / 2) ** 2),
    }[family]
    points = math.ceil(arc(x.max()) / math.sqrt(12 / len(x)))
    means = (mean_at((at + 0.5) * arc(x.max()) / points) for at in range(points))
    return math.log2(points) + min(FIXED[family](x, mean) for mean in means)


def cell_bits(x, mean, scale, freedom=math.inf):
    distance = abs(x - mean)
    curve = stats.norm() if np.all(freedom == math.inf) else stats.t(freedom)
    near, far = curve.logsf((distance - 0.5) / scale), curve.logsf((distance + 0.5) / scale)
    return float(-(near + np.log(-np.expm1(far - near))).sum() / LN2)


def best_normal_bits(x, mean=None, sigma=None):
    values, times = np.unique(x, return_counts=True)

    def bits(free):
        centre = x.mean() + free[0] if mean is None else mean
        return cell_bits(np.repeat(values, times), centre, sigma or (x.std() + 0.1) * math.exp(free[1]))

    start = [[0, 0], [0.1, 0], [0, 0.1]]
    options = {"fatol": 1e-5, "xatol": 1e-3, "initial_simplex": start}
    return optimize.minimize(bits, [0, 0], method="Nelder-Mead", options=options).fun


def normal_jeffreys_bits(x, mean=None, sigma=None):
    """Each sample's cell under the predictive curve, whose variance has Sheppard's correction."""
    start, x = 1 + (mean is None and sigma is None), x.astype(float)
    t = np.arange(start, len(x))
    centres = np.cumsum(x)[t - 1] / t if mean is None else mean
    widening = 1 + (mean is None) / t
    uniform_bits = start * math.log2(np.ptp(x) + 1)
    if sigma:
        return uniform_bits + cell_bits(x[start:], centres, sigma * np.sqrt(widening))
    squares = np.array([((x[:seen] - (x[:seen].mean() if mean is None else mean)) ** 2).sum() for seen in t])
    return uniform_bits + cell_bits(x[start:], centres, np.sqrt(squares / t * widening - 1 / 12), t)


def normal_marginal_bits(x):
    """The closed form of Jeffreys' mixture of densities, given the first two samples."""

    def log_marginal(x):
        n = len(x)
        return math.lgamma(n / 2) - n / 2 * math.log(math.pi * n * x.var()) - math.log(n) / 2

    return 2 * math.log2(np.ptp(x) + 1) + (log_marginal(x[:2]) - log_marginal(x)) / LN2


def normal_penalised_bits(x, middle, half, spread):
    """The least of -log2(density times luckiness), by search.

    The luckiness is exp(-spread^2 (1 + ((mean - middle) / half)^2) / (2 sigma^2)) spread / sigma.
    """

    def bits(free):
        mean, sigma = x.mean() + x.std() * free[0], x.std() * math.exp(free[1])
        penalty = (spread / sigma) ** 2 * (1 + ((mean - middle) / half) ** 2) / 2 + math.log(sigma / spread)
        return (penalty - stats.norm.logpdf(x, mean, sigma).sum()) / LN2

    return optimize.minimize(bits, [0, 0], method="Powell", options={"ftol": 1e-12}).fun


def log2_normal_luckiness_sum(n, half, spread):
    """The integral of that greatest value over all samples, which is one of a Student's density."""
    k = (n + 1) / 2
    nats = k * (math.log(n + 1) - 1) - n / 2 * math.log(2) + math.lgamma(0.5) - math.lgamma(k)
    return (nats + math.log1p(n * (half / spread) ** 2) / 2) / LN2
