# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Hidden hands drawn in proportion to how well they explain the plays made so far.

A play is evidence and never a constraint: any player is taken to play at random now and then.
"""

from arena.search import bits
from arena.search.board import Board
from arena.search.chance import Chance
from arena.search.clock import Clock
from arena.search.policy import Policy
from arena.search.tuning import Looseness, Tuning, policy_share


class Clue:
    """One play by another seat, and the board on which it was made."""

    def __init__(self, board: Board, move: int, now: Board, looseness: Looseness) -> None:
        self.board = board.copy()
        self.move = move
        self.played_since = board.hands[board.seat] & ~now.hands[board.seat]
        self.temperature, self.lapses = looseness.temperature(board.remaining), looseness.lapses
        self.policy_share = policy_share(board.remaining)


class Belief:
    """A Metropolis chain over the hidden hands of `world`."""

    def __init__(
        self, board: Board, past: list[tuple[Board, int]], policy: Policy, tuning: Tuning, chance: Chance
    ) -> None:
        self.world = board.copy()
        self.world.redeal(board.seat, chance)
        self._policy = policy
        self._chance = chance
        self._clues: list[list[Clue]] = [[], [], [], []]
        self._same_program: list[float] = bits.zeros(4)
        for then, move in past:
            looseness = tuning.opponent if then.seat + board.seat & 1 else tuning.partner
            self._clues[then.seat].append(Clue(then, move, board, looseness))
            self._same_program[then.seat] = looseness.same_program
        self._proposal = board.copy()
        self._likelihoods = bits.zeros(4)  # 0 at first, so that the first proposal for each seat is accepted
        self._known: list[dict[int, float]] = [{}, {}, {}, {}]

    def walk(self, steps: int, clock: Clock) -> None:
        while steps and not clock.expired:
            steps -= 1
            if self.world.stock:
                self._propose_a_new_deal(clock)
            elif self.world.last_seat == 3:  # of two players with no stock, each knows the other's hand
                self._propose_a_swap(clock)

    def _propose_a_new_deal(self, clock: Clock) -> None:
        """With a stock, hands are small and a seat has made at most two plays from its own, so many deals fit."""
        proposal = self._proposal
        proposal.redeal(proposal.seat, self._chance)
        fit = 1.0
        for offset in range(1, proposal.last_seat + 1):
            seat = proposal.seat + offset & proposal.last_seat
            fit *= self._likelihood(seat, proposal.hands[seat], clock)
        if fit >= self._chance.fraction() * self._likelihoods[proposal.seat]:
            self.world.become(proposal)
            self._likelihoods[proposal.seat] = fit  # the viewer's place is free to hold the product

    def _propose_a_swap(self, clock: Clock) -> None:
        world, chance = self.world, self._chance
        offset = chance.below(3)
        first, second = world.seat + 1 + offset & 3, world.seat + 1 + (offset + 1) % 3 & 3
        most = min(bits.count(world.hands[first]), bits.count(world.hands[second]))
        size = 1 + chance.below(1 + chance.below(most)) if most else 0
        swapped = chance.cards(world.hands[first], size) | chance.cards(world.hands[second], size)
        first_fit = self._likelihood(first, world.hands[first] ^ swapped, clock)
        second_fit = self._likelihood(second, world.hands[second] ^ swapped, clock)
        if first_fit * second_fit >= chance.fraction() * self._likelihoods[first] * self._likelihoods[second]:
            world.hands[first] ^= swapped
            world.hands[second] ^= swapped
            self._likelihoods[first], self._likelihoods[second] = first_fit, second_fit

    def _likelihood(self, seat: int, hand: int, clock: Clock) -> float:
        """The chance of this seat's plays, had it kept `hand`. The seat is this same program, or some other."""
        known = self._known[seat]
        if hand in known:
            return known[hand]
        if_same, if_other = self._same_program[seat], 1 - self._same_program[seat]
        for clue in self._clues[seat]:
            if clock.tick():
                return 0.0
            clue.board.hands[seat] = hand | clue.played_since
            best = self._policy.rate(clue.board)
            chance = self._chance_of(clue, best)
            if_other *= chance
            is_best = self._policy.moves.items[best] == clue.move
            if_same *= (1 - clue.policy_share) * chance + clue.policy_share * is_best
        likelihood = if_same + if_other
        if bits.count(hand) <= 5:  # small hands are few, and come up again and again
            known[hand] = likelihood
        return likelihood

    def _chance_of(self, clue: Clue, best: int) -> float:
        """The chance that a loose player makes the clue's move, once the policy has rated its board."""
        policy = self._policy
        total = chosen = 0.0
        for index in range(policy.moves.size):
            weight = bits.exp((policy.ratings[index] - policy.ratings[best]) / clue.temperature)
            total += weight
            if policy.moves.items[index] == clue.move:
                chosen = weight
        return (1 - clue.lapses) * chosen / total + clue.lapses / policy.moves.size
