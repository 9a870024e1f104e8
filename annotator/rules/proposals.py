"""Which of a project's word classes look closed."""

from typing import NamedTuple

from annotator.rules.classes import NUMERAL, Members, matching
from annotator.rules.models import WordClass
from annotator.rules.scoring import Evidence
from corpora.tagset import query_parts
from taggers.tagset import word_class

# With fewer checked tokens, a class with no new word in sight may still have one in fifty.
LEAST_TOKENS = 100
# The words seen once tell how often the next token is a new word (Good and Turing).
MOST_NEW = 0.02
# A wrong objection breaks a tag. After a right one, the next best tag was right about one time
# in four on treebanks' training files.
OBJECTIONS_A_FIX = 4


class Proposal(NamedTuple):
    members: Members
    tokens: int
    new: float | None
    rightly: int
    wrongly: int

    @property
    def has_gaps(self) -> bool:
        """Whether it lacks so many words that it would break more tags than it fixes."""
        return self.rightly < OBJECTIONS_A_FIX * self.wrongly or not (
            self.members.listed or self.members.word_class.pattern
        )


def _new_share(members: Members) -> float:
    new = members.refuses(sorted(members.seen_once), unseen=True)
    return float(new.sum() / members.checked.total())


def assess(evidence: Evidence, members: Members) -> Proposal:
    tokens = members.checked.total()
    new = _new_share(members) if tokens >= LEAST_TOKENS else None
    return Proposal(members, tokens, new, *evidence.objections(members))


def proposals(evidence: Evidence) -> list[Proposal]:
    """Among the tags' first parts. Punctuation is left out, as any file can bring a new mark."""
    project, found = evidence.project, []
    declared = [Members(each, evidence.trusted).tag_ids for each in project.word_classes.all()]
    for part in sorted(set(map(word_class, evidence.accepted.values()))):
        members = Members(WordClass(project=project, tags=part), evidence.trusted)
        words = list(members.checked)
        if query_parts(part) != [part] or members.checked.total() < LEAST_TOKENS:
            continue
        if matching(NUMERAL, words).mean() > 1 / 2:
            members.word_class.pattern = NUMERAL
        elif sum(any(map(str.isalpha, word)) for word in words) < len(words) / 2:
            continue
        if members.tag_ids not in declared and _new_share(members) <= MOST_NEW:
            found.append(assess(evidence, members))
    return sorted(found, key=lambda proposal: proposal.has_gaps)
