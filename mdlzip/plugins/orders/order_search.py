"""The exact length of the `markov` code at every order."""

from mdlzip.kit import Candidate, Search
from mdlzip.plugins.orders.coding import uniform_parameters
from mdlzip.plugins.orders.costs import costs, shortest, uniform_candidate
from mdlzip.plugins.orders.letters import Letters
from mdlzip.plugins.orders.levels import levels
from mdlzip.plugins.orders.options import BEST, UNIFORM, depth_for, highest_order, order_for


def search(block: bytes, max_order: str) -> Search:
    letters = Letters.of(block)
    highest = order_for(max_order, letters)
    candidates, _ = _candidates(block, letters, highest)
    is_at_limit = shortest(candidates) > highest
    if highest == highest_order(letters) and (is_at_limit or highest < depth_for(max_order, letters)):
        return Search(candidates, f"for {letters.size} letters, orders above {highest} cannot be tried")
    if is_at_limit:
        return Search(candidates, "MDL's order is the highest tried, so a greater max_order may do better")
    return Search(candidates)


def parameters(block: bytes, order: str) -> list[int]:
    letters = Letters.of(block)
    if order == UNIFORM:
        return uniform_parameters(letters)
    candidates, sent = _candidates(block, letters, order_for(order, letters))
    return sent[shortest(candidates) if order == BEST else -1]


def _candidates(block: bytes, letters: Letters, highest: int) -> tuple[list[Candidate], list[list[int]]]:
    """The uniform code and then each order, with the parameters that each sends."""
    candidates = [uniform_candidate(f"markov:order={UNIFORM}", letters, len(block))]
    sent = [uniform_parameters(letters)]
    if letters.size > 1 and block:
        for order, level in enumerate(levels(block, letters, min(highest, len(block) - 1), only_mixed=False)):
            singles = len(block) - order - int(level.visits.sum())
            cost = costs(letters, len(block), level.visits, level.counts, singles)
            candidates.append(cost.candidate(f"markov:order={order}", order + 1, order))
            sent.append([*letters.parameters(), 1, *[1] * order, 0, cost.alpha])
    return candidates, sent
