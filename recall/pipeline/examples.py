"""What the prompts that a memory was taught add to its score.

Two prompts are alike in tone and shape whatever they ask, so an example is no ordinary view. It counts only for an ask
that nearly repeats it, and it never makes its memory a stronger rival.
"""

from typing import NamedTuple

from memories.index.calibration import EXAMPLE_CLOSENESS

LIFT_PER_CLOSENESS = 20
# The log-odds of a repeat, a score of 0.99, and what it loses as the meaning and the words drift away.
REPEAT, LOSS_PER_MEANING, LOSS_PER_WORDS = 4.6, 16, 10


class Likeness(NamedTuple):
    """Of an ask to the nearest of a memory's examples."""

    words: float  # the share of the weight of their terms that both have
    meaning: float | None  # a closeness, or None without vectors


def example_part(log_odds: float, likeness: Likeness) -> float:
    """A paraphrase lifts a memory that was a near miss. A repeat, or nearly one, shows it whatever else is known."""
    # With the same words it is a repeat, even to a model that embeds prompts and memories differently.
    meaning = likeness.words if likeness.meaning is None or likeness.words == 1 else min(likeness.meaning, 1)
    as_repeat = REPEAT - LOSS_PER_MEANING * (1 - meaning) - LOSS_PER_WORDS * (1 - likeness.words)
    as_paraphrase = min(log_odds + LIFT_PER_CLOSENESS * ((likeness.meaning or 0) - EXAMPLE_CLOSENESS), REPEAT)
    return max(log_odds, as_repeat, as_paraphrase) - log_odds
