"""Working out what a change of the tagset would do. Nothing here writes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from annotator.tagsets.models import TagChange
from corpora.formats.base import filled_columns
from corpora.models import Project, Tag
from corpora.refusal import Refused
from corpora.tag_tables import Row
from corpora.tagset import Names, columns_in_use, label, shape
from taggers import tags
from taggers.tags import masked

Kind = TagChange.Kind
NAMED_IN_A_MESSAGE = 7


@dataclass
class Plan:
    project: Project
    kind: Kind
    summary: str
    added: list[Row] = field(default_factory=list)
    described: dict[Tag, Row] = field(default_factory=dict)
    accepted: list[Tag] = field(default_factory=list)
    # The new name of each tag. Tags that end up with one name are merged.
    moves: dict[Tag, str] = field(default_factory=dict)
    # Tags whose tokens need another look, each with the names to choose from.
    questioned: dict[Tag, list[str]] = field(default_factory=dict)
    retired: list[Tag] = field(default_factory=list)
    restored: list[Tag] = field(default_factory=list)
    note: str = ""  # on the flags
    remarks: list[str] = field(default_factory=list)  # for the preview

    @property
    def touched(self) -> list[Tag]:
        return [*self.moves, *self.questioned, *self.restored]

    @cached_property
    def merged(self) -> list[Tag]:
        """The moves to a name that is taken."""
        accepted = self.project.tags.filter(status=Tag.Status.ACCEPTED)
        taken, merged = set(accepted.values_list("value", flat=True)), []
        for tag, value in self.moves.items():
            merged += [tag] * (value in taken)
            taken.add(value)
        return merged


def _listed(values: Sequence[str], joiner: str = "and") -> str:
    labels = [label(value) for value in values[:NAMED_IN_A_MESSAGE]]
    if more := len(values) - len(labels):
        labels.append(f"{more:,} more")
    return f"{', '.join(labels[:-1])} {joiner} {labels[-1]}" if len(labels) > 1 else labels[0]


class _Tagset:
    def __init__(self, project: Project) -> None:
        self.names = Names(project.pk)
        self.accepted = {t.value: t for t in project.tags.filter(status=Tag.Status.ACCEPTED)}
        self.whole = set(tags.complete(self.accepted))

    def require_whole(self, tag: Tag) -> None:
        if tag.value not in self.whole or self.accepted[tag.value] != tag:
            raise Refused(f"{tag.label} is not among the tags in use, so it cannot be changed.")

    def partials_of(self, changed: Iterable[Tag]) -> dict[Tag, list[str]]:
        """The partial tags that these extend, each with all the whole tags that extend it."""
        partials = self.accepted.keys() - self.whole
        kinds = {tuple(filled_columns([partial])): partial for partial in partials}.values()
        fuller = defaultdict(list)
        for like, full in product(kinds, sorted(self.whole)):
            fuller[masked(full, like)].append(full)
        extended = {masked(tag.value, like) for tag in changed for like in kinds} & partials
        return {self.accepted[p]: list(dict.fromkeys(fuller[p])) for p in sorted(extended)}

    def target(self, value: str, plan: Plan) -> Tag | None:
        """The tag in use that has this name, or None if the name is free."""
        tag = self.names.present(value)
        if tag and tag.status != Tag.Status.ACCEPTED:
            way = "Bring it back" if tag.status == Tag.Status.RETIRED else "Accept it"
            raise Refused(f"There is a {tag.status} tag {tag.label}. {way} first.")
        if not tag and (heir := self.names.today.get(value)) and heir not in plan.moves:
            plan.remarks.append(
                f"{label(value)} is an old name of {heir.label}. It keeps that meaning for today's "
                "annotation and models, but files that you upload from now on get the new one."
            )
        return tag


def add(project: Project, row: Row) -> Plan:
    plan = Plan(project, Kind.ADD, f"Added {label(row.value)}", added=[row])
    if tag := _Tagset(project).target(row.value, plan):
        raise Refused(f"The tagset has {tag.label} already.")
    return plan


def _check_columns(project: Project, added: Sequence[Row]) -> None:
    values = [row.value for row in added]
    given = filled_columns(values)
    if unwanted := [name for name in given if name not in project.tag_columns]:
        raise Refused(f"This project's tags have no {' or '.join(unwanted)} column.")
    if values and not set(in_use := columns_in_use(project)) <= set(given):
        raise Refused(
            f"This project's tags fill {' and '.join(in_use)}. To add {_listed(values)}, "
            "give a table with those words in its header."
        )


def load(project: Project, rows: Sequence[Row]) -> Plan:
    """Add the tags that are new, and describe those that are not. Nothing is removed."""
    plan, names, vague, unused = Plan(project, Kind.LOAD, ""), Names(project.pk), [], []
    for row in rows:
        fuller = names.extending(row.value)
        tag = fuller[0] if len(fuller) == 1 else names.same(row.value)
        if len(fuller) > 1:
            vague.append(row.value)
        elif tag is None:
            plan.added.append(row)
        else:
            new = Row(tag.value, row.description or tag.description, row.guideline or tag.guideline)
            # An old name's description gives way to that of the present one.
            outranked = tag in plan.described and not names.present(row.value)
            if new != Row(tag.value, tag.description, tag.guideline) and not outranked:
                plan.described[tag] = new
            plan.accepted += [tag] * (tag.status == Tag.Status.PROPOSED)
            unused += [tag.value] * (tag.status in (Tag.Status.RETIRED, Tag.Status.REJECTED))
    _check_columns(project, plan.added)
    if vague:
        plan.remarks.append(f"Left out, as several tags fit each: {_listed(vague)}.")
    if unused:
        plan.remarks.append(f"Retired or rejected, and still out of use: {_listed(unused)}.")
    if not (plan.added or plan.described or plan.accepted):
        raise Refused(" ".join(["The tagset has all of this already.", *plan.remarks]))
    counts = {"added": len(plan.added) + len(plan.accepted), "updated": len(plan.described)}
    plan.summary = "Loaded tags: " + ", ".join(f"{n:,} {what}" for what, n in counts.items() if n)
    return plan


def _move_partials(plan: Plan, tagset: _Tagset) -> dict[Tag, list[str]]:
    """Let partial tags follow. Gives those that stay for the sake of tags that do not move."""
    moves, staying = {tag.value: value for tag, value in plan.moves.items()}, {}
    for partial, fuller in tagset.partials_of(list(plan.moves)).items():
        moved = [moves.get(full, full) for full in fuller]
        images = {image if label(image := masked(new, partial.value)) else new for new in moved}
        if len(images) > 1:
            staying[partial] = sorted(full for full in fuller if full not in moves)
        elif (image := images.pop()) != partial.value:
            known = tagset.target(image, plan)
            plan.moves[partial] = known.value if known and known != partial else image
    return staying


def _with_fields(value: str, changes: dict[tuple[int, str], str]) -> str:
    fields = enumerate(tags.fields(value))
    return tags.SEPARATOR.join(changes.get((i, old), old) for i, old in fields)


def rename(tag: Tag, value: str, *, everywhere: bool = False) -> Plan:
    """With `everywhere`, a column's old value is replaced in all the tags that have it."""
    tagset = _Tagset(tag.project)
    tagset.require_whole(tag)
    if value == tag.value:
        raise Refused("That is its name already.")
    plan = Plan(tag.project, Kind.RENAME, f"Renamed {tag.label} to {label(value)}")
    plan.moves[tag] = value
    if (taken := tagset.target(value, plan)) and taken != tag:
        raise Refused(f"The tagset has {taken.label} already. To make the two one, merge them.")
    pairs = enumerate(zip(tags.fields(tag.value), tags.fields(value), strict=True))
    changes = {(i, old): new for i, (old, new) in pairs if old not in (new, tags.NOTHING)}
    for old in sorted(tagset.whole - {tag.value}) if everywhere else ():
        if (new := _with_fields(old, changes)) != old:
            other = tagset.accepted[old]
            plan.moves[other] = new
            if (taken := tagset.target(new, plan)) and taken != other:
                plan.moves[other] = taken.value
    if others := len(plan.moves) - 1:
        plan.summary += f", and likewise {others:,} more"
    for partial, rest in _move_partials(plan, tagset).items():
        columns = " and ".join(filled_columns([partial.value]))
        raise Refused(
            f"Some annotation gives only {columns}, and its {partial.label} also stands for "
            f"{_listed(rest)}. Rename it in all tags that have it, or split this tag instead."
        )
    return plan


def merge(tag: Tag, into: Tag) -> Plan:
    tagset = _Tagset(tag.project)
    tagset.require_whole(into)
    if tag.status != Tag.Status.PROPOSED:
        tagset.require_whole(tag)
    if tag == into:
        raise Refused("Choose another tag to merge it into.")
    plan = Plan(tag.project, Kind.MERGE, f"Merged {tag.label} into {into.label}")
    plan.moves[tag] = into.value
    for partial, rest in _move_partials(plan, tagset).items():
        plan.remarks.append(
            f"Annotation that says only {partial.label} stays, and will stand for "
            f"{_listed(rest, 'or')}."
        )
    return plan


def _question(plan: Plan, tagset: _Tagset, tag: Tag, heirs: list[str]) -> None:
    """A partial tag that stands for this tag alone is in question too, unless all heirs fit it."""
    plan.questioned[tag] = heirs
    plan.retired += [tag] * (tag.value not in heirs)
    for partial, fuller in tagset.partials_of([tag]).items():
        fits = [tags.extends(heir, partial.value) for heir in heirs]
        if fuller == [tag.value] and not (fits and all(fits)):
            plan.questioned[partial] = heirs
            plan.retired += [partial] * (not any(fits))


def split(tag: Tag, values: Sequence[str], *, keep: bool) -> Plan:
    tagset, plan = _Tagset(tag.project), Plan(tag.project, Kind.SPLIT, "")
    tagset.require_whole(tag)
    heirs = {shape(tag.value): tag.value} if keep else {}
    for value in values:
        if shape(value) not in heirs:
            known = tagset.target(value, plan)
            heirs[shape(value)] = known.value if known else value
            plan.added += [Row(value)] * (known is None)
    if len(heirs) < 2:
        raise Refused("A split needs at least two tags to choose from. One may be the old tag.")
    names = list(heirs.values())
    _question(plan, tagset, tag, names)
    plan.summary = f"Split {tag.label} into {_listed(names)}"
    plan.note = f"The tag {tag.label} was split. Choose {_listed(names, 'or')}."
    return plan


def retire(tag: Tag) -> Plan:
    tagset, plan = _Tagset(tag.project), Plan(tag.project, Kind.RETIRE, f"Retired {tag.label}")
    tagset.require_whole(tag)
    _question(plan, tagset, tag, [])
    plan.note = f"The tag {tag.label} is retired. Choose another."
    return plan


def restore(tag: Tag) -> Plan:
    retired = list(tag.project.tags.filter(status=Tag.Status.RETIRED))
    if tag not in retired:
        raise Refused(f"{tag.label} is not retired.")
    restored = [other for other in retired if tags.extends(tag.value, other.value)]
    return Plan(tag.project, Kind.RESTORE, f"Brought back {tag.label}", restored=restored)
