import pytest
from django.core.management import CommandError, call_command

from tests.building import conllu


def test_the_laboratory_refuses_files_with_too_many_words_in_all(tmp_path):
    (gold := tmp_path / "gold.conllu").write_text(conllu("a/a/NOUN b/b/VERB"))
    (text := tmp_path / "text.txt").write_text("a b")
    arguments = ["lab", "statistics", str(gold), "--untagged", str(text), "--most-words"]
    call_command(*arguments, "4")
    with pytest.raises(CommandError, match=r"text\.txt.*more than 3 words"):
        call_command(*arguments, "3")
