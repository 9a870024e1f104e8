"""How often each tag is used. Only the chunks that changed since the last time are read again."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from django.db.models import Count

from corpora.models import Project, Token
from corpora.reading import ready_chunks
from taggers.arrays import Ints

CHUNKS_A_QUERY = 500
# Examples come from this many chunks, spread over the text.
SAMPLED_CHUNKS = 20
EXAMPLES = 12


class Use(NamedTuple):
    """Tokens by `Token.State`."""

    unchecked: int = 0
    gold: int = 0
    decided: int = 0

    @property
    def checked(self) -> int:
        return self.gold + self.decided

    @property
    def total(self) -> int:
        return sum(self)


@lru_cache(maxsize=4)
def _memory(project_id: int, created: datetime) -> dict[int, tuple[int, Ints]]:
    """By chunk: its revision, and rows of (tag, state, tokens)."""
    return {}


def _by_chunk(project: Project) -> dict[int, Ints]:
    memory = _memory(project.pk, project.created)
    # Read before the tokens, so that a write in between makes the copy look stale, never fresh.
    revisions = dict(ready_chunks(project.pk).values_list("pk", "revision"))
    stale = [pk for pk, revision in revisions.items() if memory.get(pk, [None])[0] != revision]
    for first in range(0, len(stale), CHUNKS_A_QUERY):
        chunks = stale[first : first + CHUNKS_A_QUERY]
        tokens = Token.objects.filter(sentence__chunk__in=chunks).exclude(tag=None)
        counted = tokens.values_list("sentence__chunk", "tag", "state").annotate(n=Count("*"))
        rows = defaultdict(list)
        for row in counted:
            rows[row[0]].append(row[1:])
        for pk in chunks:
            memory[pk] = revisions[pk], np.array(rows[pk], np.int32).reshape(-1, 3)
    return {pk: memory[pk][1] for pk in revisions}


def uses(project: Project) -> defaultdict[int, Use]:
    """By tag id. Tokens that a merge has not reached yet count for the tag that they will get."""
    rows = np.concatenate([np.empty((0, 3), np.int32), *_by_chunk(project).values()])
    today = np.arange(rows[:, 0].max(initial=0) + 1)
    replaced = project.tags.exclude(successor=None).filter(pk__lt=len(today))
    for old, new in replaced.values_list("pk", "successor"):
        today[old] = new
    states = len(Use._fields)
    cells = today[rows[:, 0]] * states + rows[:, 1]
    table = np.bincount(cells, rows[:, 2], (today.max() + 1) * states).reshape(-1, states)
    used = np.flatnonzero(table.any(axis=1)).tolist()
    return defaultdict(Use, {pk: Use(*map(int, table[pk])) for pk in used})


def use_of(project: Project, tag_ids: Collection[int]) -> Use:
    every = uses(project)
    return Use(*map(sum, zip(*(every[pk] for pk in tag_ids), strict=True)))


def examples(project: Project, tag_ids: Collection[int]) -> list[str]:
    """Frequent words that have one of these tags."""
    wanted = set(tag_ids)
    by_chunk = _by_chunk(project).items()
    chunks = [pk for pk, rows in by_chunk if not wanted.isdisjoint(rows[:, 0].tolist())]
    sample = chunks[:: len(chunks) // SAMPLED_CHUNKS + 1]
    tokens = Token.objects.filter(sentence__chunk__in=sample, tag__in=wanted)
    forms = Counter(tokens.values_list("form", flat=True))
    return [form for form, _ in forms.most_common(EXAMPLES)]
