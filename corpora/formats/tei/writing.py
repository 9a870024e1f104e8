"""Writing into a TEI file."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from corpora.formats.tei import wrapping
from corpora.formats.tei.attributes import Writer
from corpora.formats.tei.walking import BLOCKS, Walk
from corpora.formats.tei.words import UNKNOWN, inner_words, name_for
from corpora.formats.tei.wrapping import Span
from corpora.formats.xml import markup
from corpora.formats.xml.alignment import Alignment, Group, Token
from corpora.formats.xml.layout import NONE, Word
from corpora.formats.xml.patches import Patches, Rank
from corpora.formats.xml.runs import Run
from corpora.formats.xml.tree import Ids

# What the TEI schema allows inside `<w>`, and what those hold. `<pc>` allows far less.
_IN_WORD = frozenset(
    """abbr add am c choice corr damage ex expan g hi m mod orig q redo reg restore retrace secl seg
    sic subst supplied unclear undo""".split()  # noqa: SIM905
)
# What a word's parts, and a sentence's, have in common.
INHERITED = ("xml:lang", "rend", "rendition", "style", "who")
_NO_ID = dict.fromkeys(["xml:id", "id"])

# Where a token now stands in the file.
_Placed = tuple[Token, list[Span]]


class Patcher:
    def __init__(self, walk: Walk, alignment: Alignment, writer: Writer) -> None:
        self._walk, self._alignment, self._writer = walk, alignment, writer
        self._tree, self._layout = walk.tree, walk.layout
        self._patches, self._ids = Patches(walk.tree), Ids(walk.tree)

    def patched(self) -> bytes:
        for token in self._alignment.news:
            self._annotate(token.locator, token)
        previous = NONE
        for index, groups in self._alignment.stretches():
            placed = [item for group in groups for item in self._place(group)]
            sentence = self._layout.stretches[index].sentence
            if self._alignment.needs_sentences(index, groups):
                self._wrap_sentences(index, placed)
            elif sentence != NONE:
                if self._alignment.is_joined(index, groups):
                    self._patches.join(previous, sentence)
                self._cut(sentence, placed)
            previous = sentence
        for document in self._alignment.deleted:
            self._delete(document)
        return self._patches.applied()

    def _delete(self, document: int) -> None:
        tree, patches = self._tree, self._patches
        if document:
            patches.remove(document)
            return
        for text in tree.children(document, "text"):
            empty = patches.new("body", {}, patches.new("p", {}))
            patches.replace(tree.body[text], tree.close[text], empty)

    def _place(self, group: Group) -> Iterable[_Placed]:
        unit = group.units.start
        if run := self._layout.runs.get(unit):
            return self._mark_run(group, run)
        if group.is_recut:
            return self._recut(group)
        tree, elements = self._tree, self._annotate(unit, token := group.tokens[0])
        return [(token, [Span(tree.start[e], tree.end[e], tree.parent[e]) for e in elements])]

    def _changes(self, word: int, old: Word, token: Token) -> dict[str, str | None]:
        changes = self._writer.changes(old, token)
        if "ana" in changes and (ana := self._tree.get(word, "ana")):
            return self._writer.changes(old, token, ana)
        return changes

    def _annotate(self, unit: int, token: Token) -> list[int]:
        """Gives the unit's elements."""
        tree, marked = self._tree, self._alignment.marked
        elements = [self._layout.elements[unit], *self._walk.fragments.get(unit, ())]
        if token.parts:
            for word, old, part in zip(
                self._walk.parts[unit], marked.parts[unit], token.parts, strict=True
            ):
                self._patches.set(word, self._changes(word, old, part))
        elif changes := self._changes(elements[0], self._alignment.old(unit), token):
            self._patches.set(elements[0], changes)
            for fragment in elements[1:]:
                had = tree.attributes(fragment)
                self._patches.set(fragment, {k: v for k, v in changes.items() if k in had})
        return elements

    def _mark_run(self, group: Group, run: Run) -> Iterator[_Placed]:
        tree, patches = self._tree, self._patches
        for token, (first, stop) in zip(
            group.tokens, self._alignment.spans(group, run), strict=True
        ):
            spans = [Span(*piece[1:4]) for piece in run.between(first, stop)]
            name = name_for(token)
            if len(spans) > 1:
                spans = wrapping.cover(
                    tree, spans, *self._room(group, run, first, stop), self._fits
                )
                name = "w"
                self._keep_spaces(token, run, first, stop)
            attributes = self._writer.changes(UNKNOWN, token)
            inner = inner_words(token, self._writer, tree.prefix)
            for span, part in zip(spans, wrapping.parts(len(spans)), strict=True):
                opening = patches.opening(name, {**attributes, "part": part})
                patches.insert(span.start, opening, Rank.WORD_START)
                patches.insert(span.end, inner + patches.closing(name), Rank.WORD_END)
                attributes, inner = {}, ""
            yield token, spans

    def _keep_spaces(self, token: Token, run: Run, first: int, stop: int) -> None:
        """Inside a word, a line break is no longer read as a space."""
        for piece in run.between(first, stop) if " " in token.form else ():
            if piece.start == piece.end:
                self._patches.insert(piece.start, " ")

    def _fits(self, element: int) -> bool:
        return self._tree.name(element) in _IN_WORD

    def _room(self, group: Group, run: Run, first: int, stop: int) -> tuple[int, int]:
        """The offsets of the text on either side of these characters."""
        floor, ceiling = self._around(group.units)
        if first:
            floor = run.between(first - 1, first, whole=False)[0].end
        if stop < len(run.text):
            ceiling = run.between(stop, stop + 1, whole=False)[0].start
        return floor, ceiling

    def _around(self, units: range) -> tuple[int, int]:
        """Where the unit before these ends, and where the one after them starts."""
        tree, layout, before, after = self._tree, self._layout, units.start - 1, units.stop
        floor, ceiling = 0, len(tree.data)
        if before in layout.runs:
            floor = layout.runs[before].pieces[-1].end
        elif before >= 0:
            floor = tree.end[self._walk.last_element(before)]
        if after in layout.runs:
            ceiling = layout.runs[after].pieces[0].start
        elif after < len(layout.elements):
            ceiling = tree.start[layout.elements[after]]
        return floor, ceiling

    def _unwrapped(self, words: Sequence[int]) -> Run:
        """Take off the words' tags. Their text is then a run, with the whitespace between them."""
        tree, run, owner = self._tree, Run(), self._tree.parent[words[0]]
        for element in range(words[0], words[-1] + 1):
            if element > words[0]:
                run.add(tree, tree.end[element - 1], tree.start[element], owner)
            if element in words:
                run.add(tree, tree.body[element], tree.close[element], owner)
                self._patches.unwrap(element)
        return run

    def _recut(self, group: Group) -> Iterator[_Placed]:
        tree, patches = self._tree, self._patches
        words = [self._layout.elements[unit] for unit in group.units]
        run = self._unwrapped(words)
        places = run.spans([token.form for token in group.tokens])
        for number, (token, (first, stop)) in enumerate(zip(group.tokens, places, strict=True)):
            pieces = run.between(first, stop)
            self._respace(token.form, run, first, stop)
            is_last = number == len(places) - 1
            had_join = is_last and tree.get(words[-1], "join") in ("right", "both")
            joins = had_join if is_last else not token.space
            name = "w" if len(pieces) > 1 else self._name(token)
            opening = self._opening(words[0], name, token, is_first=not number, joins=joins)
            span = Span(pieces[0].start, pieces[-1].end, pieces[0].owner)
            patches.insert(span.start, opening, Rank.WORD_START)
            patches.insert(span.end, patches.closing(name), Rank.WORD_END)
            yield token, [span]

    def _name(self, token: Token) -> str:
        return name_for(token) if "pc" in self._tree.names else "w"

    def _respace(self, form: str, run: Run, first: int, stop: int) -> None:
        """Make the whitespace between joined words what the form has."""
        places = run.spans(form.split(), [first] * len(form.split()))
        for start, end in places:
            for at in range(start, end):
                if run.text[at].isspace():
                    self._replace(run, at, at + 1, "")
        for (_, end), (start, _) in pairwise(places):
            self._replace(run, end, start, " ")

    def _replace(self, run: Run, first: int, stop: int, text: str) -> None:
        for piece in run.between(first, stop) if first < stop else ():
            self._patches.replace(piece.start, piece.end)
        if text:
            self._patches.insert(run.between(first - 1, first)[0].end, text)

    def _opening(self, old: int, name: str, token: Token, *, is_first: bool, joins: bool) -> str:
        """The first of the new words keeps the attributes of the first old one."""
        tree, had = self._tree, self._tree.attributes(old)
        joins_left = is_first and had.get("join") in ("left", "both")
        join = [None, "right", "left", "both"][joins + 2 * joins_left]
        if is_first:
            stale = self._writer.stale(had)
            changes = self._writer.changes(UNKNOWN, token, stale["ana"] or "")
            tag = markup.changed(tree.start_tag(old), {**stale, **changes, "join": join})
            return f"<{tree.prefix}{name}{tag[1 + len(tree.written_name(old)) :]}"
        changes = self._writer.changes(UNKNOWN, token)
        return self._patches.opening(name, {**self._heritage(old), **changes, "join": join})

    def _heritage(self, old: int) -> dict[str, str | None]:
        """The attributes of an element that is split off this one."""
        had, (key, name) = self._tree.attributes(old), self._tree.id_of(old)
        inherited = {key: had[key] for key in INHERITED if key in had}
        return {key: self._ids.new(f"{name}_", 2) if name else None, **inherited}

    def _wrap_sentences(self, index: int, placed: list[_Placed]) -> None:
        tree, patches = self._tree, self._patches
        floor, ceiling = self._around(range(*self._layout.firsts[index : index + 2]))
        starts = [n for n, (token, _) in enumerate(placed) if token.starts_sentence or not n]
        for first, stop in pairwise([*starts, len(placed)]):
            spans = wrapping.cover(
                tree,
                [span for _, spans in placed[first:stop] for span in spans],
                placed[first - 1][1][-1].end if first else floor,
                placed[stop][1][0].start if stop < len(placed) else ceiling,
                lambda element: tree.name(element) not in BLOCKS,
            )
            for span, part in zip(spans, wrapping.parts(len(spans)), strict=True):
                patches.insert(
                    span.start, patches.opening("s", {"part": part}), Rank.SENTENCE_START
                )
                patches.insert(span.end, patches.closing("s"), Rank.SENTENCE_END)

    def _cut(self, sentence: int, placed: list[_Placed]) -> None:
        tree, patches = self._tree, self._patches
        for (_, before), (token, spans) in pairwise(placed):
            if not token.starts_sentence:
                continue
            left, right = before[-1], spans[0]
            # An objection cannot always tell where a cut in unmarked text will fall. What it
            # falls inside is then ended with the sentence, and started again.
            around = [left.owner, *tree.ancestors(left.owner)]
            around = [e for e in around if e >= sentence and tree.holds(e, right.owner)]
            end, start = left.end, right.start
            if left.owner != around[0]:
                end = tree.end[tree.branch(around[0], left.owner)]
            if right.owner != around[0]:
                start = tree.start[tree.branch(around[0], right.owner)]
            ends = [f"</{tree.written_name(element)}>" for element in around]
            starts = [markup.changed(tree.start_tag(e), _NO_ID) for e in reversed(around[:-1])]
            opening = patches.opening("s", self._heritage(sentence))
            patches.insert(end, "".join(ends), Rank.SENTENCE_END)
            patches.insert(start, "".join([opening, *starts]), Rank.SENTENCE_START)
