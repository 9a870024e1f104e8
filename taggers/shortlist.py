"""Choosing and ordering the few candidates of each word that are worth keeping."""

import numpy as np

from taggers.arrays import Bools, Floats, Ints
from taggers.compiling import compiled

# A corrector picks with one digit.
MOST_CANDIDATES = 9


def shortlist(
    starts: Ints, ends: Ints, chances: Floats, attested: Bools, least: Floats, always: int
) -> tuple[Ints, Ints]:
    """From each word's run of `chances` [R]: the places kept, best first, and their number [N].

    The best `always` are kept, then those that are `attested` [R], then others of at least
    `least` [N] while there is room.
    """
    places, counts = np.empty(int((ends - starts).sum()), np.int64), np.empty(len(starts), np.int64)
    _choose(starts, ends, chances, attested, least, always, places, counts)
    return places[: counts.sum()], counts


@compiled
def _choose(
    starts: Ints,
    ends: Ints,
    chances: Floats,
    attested: Bools,
    least: Floats,
    always: int,
    places: Ints,
    counts: Ints,
) -> None:
    first = 0
    for word in range(len(starts)):
        order = places[first : first + ends[word] - starts[word]]
        for k in range(len(order)):
            place, at = starts[word] + k, k
            while at > 0 and chances[order[at - 1]] < chances[place]:
                order[at] = order[at - 1]
                at -= 1
            order[at] = place
        count = min(always, len(order))
        room = MOST_CANDIDATES - count
        for place in order[always:]:
            room -= attested[place]
        for place in order[always:]:
            wanted = not attested[place] and room > 0 and chances[place] >= least[word]
            if (wanted or attested[place]) and count < MOST_CANDIDATES:
                order[count] = place
                count, room = count + 1, room - wanted
        counts[word] = count
        first += count
