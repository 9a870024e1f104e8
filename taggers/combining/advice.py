"""How a pupil, which learned from machine-tagged text, weighs in beside the checked words."""

import numpy as np

from taggers.arrays import Floats
from taggers.combination import LEAD, Poll

# The pupil's share of the say on a form that no checked word has. On other forms it has none, so
# it never stands against a decision. Chosen on held-out parts of two treebanks.
_SHARE = 0.3
# The pupil cannot veto a tag, not even one that it has never heard of.
_FLOOR = 1e-3


def advised(poll: Poll, probabilities: Floats, pupil: Poll) -> Floats:
    """`probabilities` [N, C], with the tag in front that they and the pupil favour together.

    A pupil repeats its teacher's errors, above all on the text that it learned from. So where it
    agrees nothing changes: it can raise a doubt, but never lower one.
    """
    reading = poll.reading
    words = np.flatnonzero(reading.forms.frequency[reading.seen_as] == 0)
    ours, theirs = (x.reading.tagset.keys[x.options.candidates[words]] for x in (poll, pupil))
    said = _FLOOR + np.einsum("nij,nj->ni", ours[..., None] == theirs[:, None], pupil.mean[words])
    together = probabilities.copy()
    together[words] = probabilities[words] ** (1 - _SHARE) * said**_SHARE
    winners, leaders = poll.best(together), poll.best(probabilities)
    upset, result = np.flatnonzero(winners != leaders), probabilities.copy()
    result[upset, winners[upset]] = result[upset, leaders[upset]] * LEAD
    result[upset] /= result[upset].sum(axis=1, keepdims=True)
    return result
