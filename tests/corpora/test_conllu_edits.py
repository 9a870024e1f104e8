"""CoNLL-U after splits and joins, and several files as one."""

from random import Random

import pytest

from corpora.formats import joined_conllu
from tests.corpora.format_samples import STORY, opened, tabbed, ud_errors
from tests.corpora.xml_support import Editor, changed_lines
from tests.support import SHARED, needs_shared


def editing(text=STORY):
    return Editor(opened(text, "story.conllu"))


def written(editor):
    """New words get a tag, as the tagger would give them one."""
    for word in editor.words:
        word.tag = word.tag if word.tag and word.tag[0] != "\t" else "X\t\t"
    return editor.source.write(editor.passages())


def test_a_split_word_keeps_the_text_and_the_tree():
    editor = editing()
    editor.split("zegik", 3)
    assert (
        changed_lines(STORY.encode(), written(editor))
        == tabbed("""\
-4  zegik  zeggen  VERB  WW(pv,tgw)  _  0  root  0:root  SpaceAfter=No
-5  .  .  PUNCT  LET()  _  4  punct  4:punct  _
+4  zeg  _  X  _  _  0  root  0:root  SpaceAfter=No
+5  ik  _  X  _  _  4  dep  4:dep  SpaceAfter=No
+6  .  .  PUNCT  LET()  _  4  punct  4:punct  _
""").splitlines()
    )


def test_heads_ranges_and_empty_nodes_are_renumbered():
    editor = editing()
    editor.split("Zij", 1)
    lines = written(editor).decode()
    assert tabbed("1  Z  _  X  _  _  3  nsubj  3:nsubj|3.1:nsubj  SpaceAfter=No\n") in lines
    assert tabbed("3.1  roept  roepen  VERB  _  _  _  _  3:conj  CopyOf=3\n") in lines
    assert tabbed("7-8  ernaar  _  _  _  _  _  _  _  SpaceAfter=No\n7  er  ") in lines
    assert "ernaar.\n# text_en = a=b\n# a note\n" in lines


def test_a_joined_word_takes_the_higher_head_and_keeps_misc():
    editor = editing()
    editor.join("café")
    editor.join("naar")
    lines = written(editor).decode()
    assert tabbed("1  Één café  _  X  _  _  3  obj  3:obj  Gloss=pub|SpaceAfter=No\n") in lines
    assert tabbed("_\n6  ernaar  _  X  _  _  2  obl  2:obl  SpaceAfter=No\n") in lines


def test_a_word_split_over_two_sentences():
    editor = editing(
        tabbed(
            "# sent_id = a\n# text = huis.De kat\n"
            "1  huis.De  _  X  _  _  2  det  _  _\n2  kat  _  X  _  _  0  root  _  _\n\n"
            "# sent_id = a-2\n# text = ja\n1  ja  _  X  _  _  0  root  _  _\n\n"
        )
    )
    editor.split("huis.De", 4)
    editor.split(".De", 1)
    editor.split_sentence("De")
    assert (
        written(editor)
        .decode()
        .startswith(
            tabbed("""\
# sent_id = a
# text = huis.
1  huis  _  X  _  _  0  root  _  SpaceAfter=No
2  .  _  X  _  _  1  dep  _  SpaceAfter=No

# sent_id = a-3
# text = De kat
1  De  _  X  _  _  2  dep  _  _
2  kat  _  X  _  _  0  root  _  _

# sent_id = a-2
""")
        )
    )


def test_joined_sentences_have_one_id_one_text_and_one_root():
    editor = editing()
    editor.join_sentences("Niemand")
    lines = written(editor).decode()
    assert '# sent_id = 2\n# text = Zij roept " =) " ernaar. Niemand kijkt.\n' in lines
    assert tabbed("10:nsubj  NewPar=Yes\n10  kijkt  kijken  VERB  WW(pv,tgw)  _  2  dep  ") in lines
    assert "# sent_id = 3" not in lines


def test_a_file_without_trees_gets_none_and_keeps_its_line_ends():
    editor = editing("1\tab" + "\t_" * 8 + "\r\n\r\n")
    editor.split("ab", 1)
    assert written(editor).decode() == tabbed(
        "1  a  _  X  _  _  _  _  _  SpaceAfter=No\r\n2  b  _  X  _  _  _  _  _  _\r\n\r\n"
    )


def check_trees_stay_valid(text, seeds, edits):
    assert ud_errors(text.encode(), level=2) == []
    for seed in range(seeds):
        editor, random = editing(text), Random(seed)
        for _ in range(edits):
            editor.edit_at_random(random)
        data = written(editor)
        assert data != text.encode()
        assert ud_errors(data, level=2) == [], data.decode()


def test_trees_stay_valid_through_edits_at_random():
    check_trees_stay_valid(STORY, seeds=100, edits=20)


@needs_shared
@pytest.mark.parametrize("name", ["en", "es", "nl"])
def test_treebanks_stay_valid_through_edits_at_random(name):
    blocks = (SHARED / "data" / name / "test.conllu").read_text().split("\n\n")
    unusual = [block for block in blocks[20:] if ".1\t" in block and "newdoc" not in block]
    check_trees_stay_valid("\n\n".join([*blocks[:20], *unusual[:10], ""]), seeds=3, edits=300)


def test_the_validator_objects_to_a_broken_tree():
    assert ud_errors(STORY.replace("4\tobj", "1\tobj").encode(), level=2)


def test_joined_files_share_no_ids():
    sources = [opened(STORY.replace("\n", "\r\n").rstrip(), f"{name}.conllu") for name in "abb"]
    data = b"".join(joined_conllu((source, source.read()) for source in sources))
    assert data.startswith(STORY.encode() + b"# newdoc id = b-first\n")
    assert b"# sent_id = b-4-2\n" in data
    assert ud_errors(data, level=2) == []
