"""Writing into a FoLiA file."""

from collections.abc import Iterator
from itertools import pairwise

from corpora.formats.base import clean
from corpora.formats.folia.annotating import Annotator
from corpora.formats.folia.walking import Walk
from corpora.formats.xml.alignment import Alignment, Group, Token
from corpora.formats.xml.layout import NONE
from corpora.formats.xml.patches import Rank
from corpora.formats.xml.tree import squeeze

# What a sentence that is split off another has in common with it.
INHERITED = ("class", "set", "speaker", "metadata", "src")

# The stretches of sentence elements that were joined, or a single stretch.
_Chain = list[tuple[int, list[Group]]]


class _Texts:
    """The `<t>` of each sentence of a chain, and where each word stands in it."""

    def __init__(self, tokens: list[Token]) -> None:
        self._texts: dict[int, str] = {}
        self._offsets: dict[int, int] = {}
        starts = [n for n, token in enumerate(tokens) if token.starts_sentence or not n]
        for first, stop in pairwise([*starts, len(tokens)]):
            text = ""
            for token in tokens[first:stop]:
                self._offsets[id(token)] = len(text)
                text += token.form + " " * token.space
            self._texts[id(tokens[first])] = text.rstrip()

    def starting_with(self, token: Token) -> str:
        return self._texts[id(token)]

    def offset(self, token: Token) -> str:
        return str(self._offsets[id(token)])


class Patcher:
    def __init__(self, walk: Walk, alignment: Alignment, annotator: Annotator) -> None:
        self._walk, self._alignment, self._annotator = walk, alignment, annotator
        self._tree, self._layout, self._patches = walk.tree, walk.layout, annotator.patches
        # Where each unit, and the first word inside it, stands among the reader's words.
        self._index = self._layout.by_unit(range(len(self._layout.words)), NONE)
        self._first_part, count = {}, len(self._layout.words)
        for unit, parts in walk.parts.items():
            self._first_part[unit], count = count, count + len(parts)
        # Of the chain in hand: its first token, those that end sentences, whether it has `<s>`,
        # and its new texts.
        self._first: Token | None = None
        self._lasts: set[int] = set()
        self._has_sentences = False
        self._texts: _Texts | None = None

    def patched(self) -> bytes:
        tree = self._tree
        for token in self._alignment.news:
            self._annotate(token.locator, token)
        for chain in self._chains():
            self._write_chain(chain)
        for document in self._alignment.deleted:
            if document:
                self._patches.remove(document)
                continue
            for body in tree.children(0, "text", "speech"):
                self._patches.replace(tree.body[body], tree.close[body])
        self._annotator.declarer.finish()
        return self._patches.applied()

    def _chains(self) -> Iterator[_Chain]:
        chain: _Chain = []
        for index, groups in self._alignment.stretches():
            if chain and not self._alignment.is_joined(index, groups):
                yield chain
                chain = []
            chain.append((index, list(map(self._as_written, groups))))
        if chain:
            yield chain

    def _as_written(self, group: Group) -> Group:
        """The words of a run must spell its text, with what a tokeniser leaves out as invisible."""
        if not (run := self._layout.runs.get(group.units.start)):
            return group
        starts = [first for first, _ in self._alignment.spans(group, run)[1:]]
        whole = f"{run.text} "
        texts = (whole[first:stop] for first, stop in pairwise([0, *starts, len(whole)]))
        tokens = [
            token._replace(form=clean(squeeze(text)), space=text[-1].isspace())
            for token, text in zip(group.tokens, texts, strict=True)
        ]
        return Group(group.units, tokens)

    def _write_chain(self, chain: _Chain) -> None:
        holders = [self._walk.holders[index] for index, _ in chain]
        is_marked = self._layout.stretches[chain[0][0]].sentence != NONE
        is_wrapped = self._alignment.needs_sentences(*chain[0])
        tokens = [token for _, groups in chain for group in groups for token in group.tokens]
        ends = [token for token, after in pairwise(tokens) if after.starts_sentence]
        self._first, self._has_sentences = tokens[0], is_marked or is_wrapped
        self._lasts = {id(token) for token in [*ends, tokens[-1]]}
        needs_texts = is_marked and (len(chain) > 1 or ends) and self._walk.text[holders[0]]
        self._texts = self._retext(holders, tokens) if needs_texts else None
        for left, right in pairwise(holders):
            self._patches.join(left, right)
        for holder, (_, groups) in zip(holders, chain, strict=True):
            if is_wrapped and groups[0].units.start not in self._layout.runs:
                self._wrap(holder, groups)
            for group in groups:
                self._write_group(holder, group, is_wrapped)

    def _retext(self, sentences: list[int], tokens: list[Token]) -> _Texts:
        texts, old = _Texts(tokens), [int(self._walk.text[sentence]) for sentence in sentences]
        for text in old:
            self._patches.remove(text)
        offset = self._tree.get(old[0], "offset") or None
        first = self._annotator.text(texts.starting_with(tokens[0]), offset)
        self._patches.prepend(sentences[0], first)
        return texts

    def _id(self, holder: int, name: str) -> str:
        tree = self._tree
        stems = (tree.id_of(element)[1] for element in [holder, *tree.ancestors(holder)])
        return self._annotator.ids.new(f"{next(filter(None, stems), 'tagsift')}.{name}.")

    def _sentence_start(self, holder: int, token: Token) -> str:
        tree, attributes = self._tree, self._annotator.declarer.attributes("s").copy()
        if tree.name(holder) == "s":
            had = tree.attributes(holder)
            attributes |= {key: had[key] for key in INHERITED if key in had}
            holder = tree.parent[holder]
        tag = self._patches.opening("s", {"xml:id": self._id(holder, "s"), **attributes})
        if self._texts:
            return f"{tag}\n  {self._annotator.text(self._texts.starting_with(token))}"
        return tag

    def _cut(self, holder: int, token: Token) -> list[str]:
        """The lines that end a sentence and start the next, if one starts at this token."""
        if not (token.starts_sentence and self._has_sentences) or token is self._first:
            return []
        return [self._patches.closing("s"), self._sentence_start(holder, token)]

    def _insert_before(self, holder: int, word: int, lines: list[str]) -> None:
        tree, patches = self._tree, self._patches
        start = tree.start[tree.branch(holder, word)]
        own = patches.indent(start)
        indent = own and (patches.indent(tree.start[holder]) if tree.name(holder) == "s" else own)
        patches.insert(start - len(own), patches.lines(lines, indent), Rank.SENTENCE_START)

    def _wrap(self, holder: int, groups: list[Group]) -> None:
        tree, patches, elements = self._tree, self._patches, self._layout.elements
        start = self._sentence_start(holder, groups[0].tokens[0])
        self._insert_before(holder, elements[groups[0].units.start], [start])
        last = tree.branch(holder, elements[groups[-1].units[-1]])
        closing = patches.indent(tree.start[last]) + patches.closing("s")
        patches.insert(tree.end[last], closing, Rank.SENTENCE_END)

    def _write_group(self, holder: int, group: Group, is_wrapped: bool) -> None:
        unit, token = group.units.start, group.tokens[0]
        element = self._layout.elements[unit]
        if unit in self._layout.runs:
            self._mark_run(holder, element, group.tokens, is_wrapped)
            return
        if cut := self._cut(holder, token):
            self._insert_before(holder, element, cut)
        if group.is_recut:
            self._recut(holder, group)
            return
        if self._texts and self._tree.get(text := int(self._walk.text[element]), "offset"):
            self._patches.set(text, {"offset": self._texts.offset(token)})
        self._annotate(unit, token)

    def _annotate(self, unit: int, token: Token) -> None:
        if not token.parts:
            element = self._layout.elements[unit]
            self._annotator.change(element, self._index[unit], self._alignment.old(unit), token)
            return
        old = self._alignment.marked.parts[unit]
        for n, (morpheme, part) in enumerate(zip(self._walk.parts[unit], token.parts, strict=True)):
            self._annotator.change(morpheme, self._first_part[unit] + n, old[n], part)

    def _mark_run(self, holder: int, element: int, tokens: list[Token], is_wrapped: bool) -> None:
        lines = [self._sentence_start(holder, tokens[0])] if is_wrapped else []
        for token in tokens:
            lines += self._cut(holder, token)
            word = self._annotator.word(token, self._id(element, "w"))
            lines.append("  " + word.replace("\n", "\n  ") if is_wrapped else word)
        self._patches.append(
            element, "\n".join([*lines, *[self._patches.closing("s")] * is_wrapped])
        )

    def _recut(self, holder: int, group: Group) -> None:
        tree, patches, annotator = self._tree, self._patches, self._annotator
        words = [self._layout.elements[unit] for unit in group.units]
        indices = [self._index[unit] for unit in group.units]
        is_kept = not all(map(annotator.is_all_known, words, indices))
        name = tree.id_of(words[0])[1]
        offset = tree.get(int(self._walk.text[words[0]]), "offset") or None
        if offset and self._texts:
            offset = self._texts.offset(group.tokens[0])
        lines, in_first_sentence = list[str](), 0
        for number, token in enumerate(group.tokens):
            lines += self._cut(holder, token) if number else []
            if not name:
                new = self._id(holder, "w")
            else:
                new = annotator.ids.new(f"{name}_", 2 - is_kept) if number or is_kept else name
            lines.append(annotator.word(token, new, None if number else offset))
            in_first_sentence += len(lines) == number + 1
        indent = patches.indent(tree.start[words[0]])
        if is_kept:
            # The FoLiA library sees no `space` in a correction at the end of a sentence.
            last = group.tokens[in_first_sentence - 1]
            in_first_sentence -= id(last) in self._lasts and not last.space
            self._correct(words, lines[:in_first_sentence], lines[in_first_sentence:], indent)
            return
        text = patches.lines(lines, indent).removeprefix(indent)
        patches.replace(tree.start[words[0]], tree.end[words[0]], text)
        for word in words[1:]:
            patches.remove(word)

    def _correct(self, words: list[int], new: list[str], later: list[str], indent: str) -> None:
        """Keep the old words, with all that is known of them, as the original of a correction."""
        tree, patches, annotator = self._tree, self._patches, self._annotator
        attributes = {
            "xml:id": self._id(words[0], "correction"),
            **annotator.declarer.attributes("correction"),
        }
        before = [
            patches.opening("correction", attributes),
            patches.nested("new", {}, new),
            patches.opening("original", {}),
        ]
        after = [patches.closing("original"), patches.closing("correction"), *later]
        opening = patches.lines(before, indent).removeprefix(indent) + indent
        patches.insert(tree.start[words[0]], opening, Rank.WORD_START)
        patches.insert(tree.end[words[-1]], patches.lines(after, indent), Rank.WORD_END)
        for word in words if self._texts else ():
            patches.set(int(self._walk.text[word]), {"offset": None})
