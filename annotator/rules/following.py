"""Keeping rules and classes on the tags that they were written for."""

from collections.abc import Mapping

from annotator.rules.actions import switch_off
from annotator.rules.models import Rewrite
from annotator.rules.rewriting import swaps
from annotator.tagsets.blacklist import Moves
from annotator.tagsets.plans import Plan
from corpora.tagset import query_parts
from taggers.tags import parts


def _renamed(text: str, names: Mapping[str, str], tagset: set[str]) -> str:
    """For a part that no tag has any more, what all its tags have got instead."""
    left = {part for value in tagset for part in parts(value)}
    found = []
    for part in query_parts(text):
        heirs = [set(parts(b)) - set(parts(a)) for a, b in names.items() if part in parts(a)]
        found += [part] if part in left or not heirs else sorted(set.intersection(*heirs))
    return " ".join(dict.fromkeys(found))


def _follow_swap(rule: Rewrite, plan: Plan, moves: Moves) -> str:
    """Gives the reason if no parts can say the same under the new names."""
    names = {tag.value: value for tag, value in plan.moves.items()}
    pairs = swaps(rule.old, rule.new, moves.before).items()
    wanted = {(names.get(old, old), names.get(new, new)) for old, new in pairs}
    wanted = {pair for pair in wanted if pair[0] != pair[1] and moves.after.issuperset(pair)}
    old, new = (_renamed(text, names, moves.after) for text in (rule.old, rule.new))
    now = swaps(old, new, moves.after) if old else {}
    # A split adds tags, which may have the parts too.
    if not wanted or not wanted <= now.items() or (len(now) > len(wanted) and not plan.added):
        return "These parts no longer name the same tags."
    rule.old, rule.new = old, new
    return ""


def follow(plan: Plan) -> None:
    """Call inside `writing`, before the tags are changed."""
    rules, classes = plan.project.rules.all(), plan.project.word_classes.all()
    offers = plan.project.offered_rules.all()
    if not plan.touched or not (rules or classes or offers):
        return
    moves = Moves(plan)
    offers.filter(answered=False).delete()  # They are learned again.
    for offer in offers.filter(answered=True):
        offer.pattern = moves.query(offer.pattern)
        if offer.tag is None:
            _follow_swap(offer, plan, moves)
        offer.save(update_fields=["pattern", "old", "new"])
    for word_class in classes:
        # Following a merge would close the other tag too, which may be that of all nouns.
        lines = word_class.tags.splitlines()
        lines = [new for line in lines for new in moves.parts(line, merges=False)]
        if lines:
            word_class.tags = "\n".join(dict.fromkeys(lines))
            word_class.save(update_fields=["tags"])
        else:
            switch_off(word_class, f"{plan.summary}, which left this class no tag of its own.")
    for rule in rules:
        if rule.tag is None:
            problem = _follow_swap(rule, plan, moves)
        else:
            problem = "Its tag is out of use." * ((rule.tag.successor or rule.tag) in plan.retired)
        # The pattern may cover more after a merge, so the next tagging scores it again.
        rule.pattern, rule.tried_under = moves.query(rule.pattern), None
        rule.save(update_fields=["pattern", "old", "new", "tried_under"])
        if problem:
            switch_off(rule, f"{plan.summary}. {problem}")
