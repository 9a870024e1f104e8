"""One word a row, as Frog, taggers with probabilities and concordancers have it."""

import pytest

from corpora.formats import Candidate, open_file
from corpora.formats.base import Feature
from tests.corpora.format_samples import FROG, exported, opened, tabbed
from tests.corpora.xml_support import FILES, Editor, changed_lines, column, xpos
from tests.support import needs_shared

VERTICAL = tabbed("""\
<doc id="a" genre="news &amp; views">
<p>
<s n="1">
<name>
New  NP  New
York  NP  York
</name>
wins  VVZ  win
<g/>
.  SENT  .
</s>
<s n="2">
R&amp;D  NN  -
pays  VVZ  pay
</s>
</p>
<p>
<s>
Yes  UH  yes
</s>
</p>
</doc>
""")
PROBABILITIES = tabbed("""\
The  DT the 1.000000
can  MD can 0.612345  NN can 0.387655
rusts  VVZ <unknown> 0.900000
.  SENT . 1.000000
so  RB so 1.000000
""")


class TestFrog:
    def test_units_are_split_and_scores_are_candidates(self):
        first = opened(FROG).read()[0]
        assert (first.forms[3:5], first.lemmas[3:5]) == (["in", "handen"], ["in", "hand"])
        assert first.candidates[2] == [Candidate(xpos("WW(pv,tgw)"), "vallen", 0.8)]
        assert first.candidates[4] == [Candidate(xpos("N(soort,mv)"), "hand", 0.75)]

    def test_a_word_with_an_underscore_is_one_word(self):
        assert opened(FROG.replace("Niemand", "a_b")).read()[1].forms[0] == "a_b"

    def test_a_change_inside_a_unit_is_written_in_its_spelling(self):
        editor = Editor(opened(FROG))
        editor["handen"].tag, editor["in"].tag = xpos("N|eigen|mv"), None
        assert exported(editor) == FROG.replace("_N(soort,mv)", "_N(eigen,mv)")

    def test_numbers_and_heads_follow_a_split_which_gets_no_confidence(self):
        editor = Editor(opened(FROG))
        editor.split("Niemand", 3)
        assert exported(editor).split("\n\n")[1].splitlines()[:3] == [
            tabbed("1  Nie  ~  [niemand]  ~  ~  O  B-NP  3  su"),
            tabbed("2  mand  ~  ~  ~  ~  ~  ~  1  --"),
            tabbed("3  kijkt  kijken  [kijk][t]  WW(pv,tgw)  0.998000  O  B-VP  0  ROOT"),
        ]

    def test_a_unit_cannot_be_cut(self):
        editor = Editor(opened(FROG))
        reasons = [editor.split("in", 1), editor.join("in"), editor.split_sentence("handen")]
        assert all("“in_handen” as one unit" in reason for reason in reasons)
        assert editor.split_sentence("in") is None

    @needs_shared
    @pytest.mark.parametrize("name", ["nl-test.tagger-only.tsv", "nl-train.tagger-only.tsv"])
    def test_real_output_has_one_score_a_word(self, name):
        passages = open_file(FILES / "frog" / name).read()
        rows = [
            line.split("\t") for line in (FILES / "frog" / name).read_text().splitlines() if line
        ]
        assert [c.score for (c,) in column(passages, "candidates")] == [float(r[5]) for r in rows]


class TestProbabilities:
    def test_treetagger_lists_candidates_and_ends_sentences_at_its_tag(self):
        first, second = opened(PROBABILITIES, "out.txt").read()
        assert (first.lemmas, second.forms) == (["the", "can", None, "."], ["so"])
        assert first.candidates[1] == [
            Candidate(xpos("MD"), "can", 0.612345),
            Candidate(xpos("NN"), "can", 0.387655),
        ]

    def test_without_probabilities_there_are_no_candidates(self):
        (passage,) = opened(tabbed("rusts  VVZ  <unknown>\n")).read()
        assert (passage.candidates, passage.lemmas) == (None, [None])

    def test_the_decided_analysis_goes_first_and_gets_no_new_probability(self):
        editor = Editor(opened(PROBABILITIES))
        editor["can"].tag, editor["rusts"].lemma = xpos("NN"), "rust"
        assert changed_lines(PROBABILITIES.encode(), exported(editor).encode())[2:] == [
            tabbed("+can  NN can 0.387655  MD can 0.612345"),
            tabbed("+rusts  VVZ rust  VVZ <unknown> 0.900000"),
        ]
        assert opened(exported(editor)).read()[0].candidates[2][0].score is None
        assert Feature.TAG_FIELDS.value in editor.source.losses("treetagger")

    def test_tnt_alternates_tags_and_probabilities(self):
        source = opened(tabbed("can  MD  6.0e-01  NN  4.0e-01\nrusts    VBZ  1.0e+00\n"))
        assert [(c.tag, c.score) for c in source.read()[0].candidates[0]] == [
            (xpos("MD"), 0.6),
            (xpos("NN"), 0.4),
        ]


class TestVertical:
    def test_structure_is_read(self):
        first, second, third = opened(VERTICAL, "a.vrt").read()
        assert (first.starts_document, first.metadata) == ("a", {"genre": "news & views"})
        assert (first.text(), second.text()) == ("New York wins.", "R&D pays")
        assert second.lemmas == [None, "pay"]
        assert (second.starts_paragraph, third.starts_paragraph) == (False, True)

    def test_sentence_tags_and_glue_follow_edits(self):
        editor = Editor(opened(VERTICAL, "a.vrt"))
        refusals = [
            editor.split_sentence("wins"),
            editor.join_sentences("R&D"),
            editor.split("R&D", 1),
        ]
        assert refusals == [None] * 3
        assert tabbed(
            "</name>\n</s>\n<s>\nwins  VVZ  win\n<g/>\n.  SENT  .\nR  ~  ~\n<g/>\n&amp;D  ~  ~\n"
        ) in exported(editor)

    def test_edits_that_would_cross_other_structure_are_refused(self):
        editor = Editor(opened(VERTICAL, "a.vrt"))
        assert "<name> around" in editor.split_sentence("York")
        assert "<name> starts or ends" in editor.join("wins")
        assert "<p> starts or ends" in editor.join_sentences("Yes")
        editor.split("New", 1)
        assert "<name> around" in editor.split_sentence("ew")

    def test_a_deleted_document_takes_its_tags_along(self):
        other = VERTICAL.replace('id="a"', 'id="b"')
        source = opened(f"<corpus>\n{VERTICAL}{other}</corpus>\n", "a.vrt")
        passages = source.read()
        for passage in passages[:3]:
            passage.deleted = True
        assert source.write(passages).decode() == f"<corpus>\n{other}</corpus>\n"

    def test_a_conversion_names_the_structure_that_it_drops(self):
        assert opened(VERTICAL, "a.vrt").losses("conllu") == [
            "the structure marked as name",
            "attributes of sentences and paragraphs",
        ]
