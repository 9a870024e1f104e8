"""What is done differently in a large project, with the limits lowered to fit a small one."""

from collections import Counter

import numpy as np
import pytest
from django.core.cache import cache

from annotator.campaigns import planning
from annotator.campaigns.evidence import gather
from annotator.campaigns.selection import Text
from annotator.dashboard import summaries
from annotator.review import desk, queues, spot_checks
from annotator.review.desk import Desk
from corpora import ledger, search
from corpora.search import keeping
from tests.building import NOUN, VERB, add_tagged_text, conllu, store, tag, url


def test_a_page_does_not_wait_for_the_search_copy_and_says_so(
    project, tokens, alice, manager, monkeypatch
):
    monkeypatch.setattr(keeping, "WAITED_FOR_WORDS", 0)
    monkeypatch.setattr(keeping, "CHUNKS_A_PAGE", 1)
    search.current(project)
    for name in "xy":
        store(project, conllu(f"new {name}"), f"{name}.conllu")
    alice.decide(tokens["a2"], VERB)
    for name in ("search", "words", "word", "campaigns", "errors", "checked-throughout"):
        assert "still being indexed" in manager.get(url(name, project), {"q": "new"}).text, name
    assert manager.get(url("search", project), {"q": '[tag="VERB"]'}).context["total"] == 1
    assert "new" in manager.get(url("search-download", project), {"q": "new"}).getvalue().decode()
    page = manager.get(url("search", project), {"q": "new"})
    assert (page.context["total"], "still being indexed" in page.text) == (2, False)


def test_trying_ids_draws_each_token_of_a_bin_equally_often(project):
    doubts = {f"w{i}": 0.5 if i in (0, 1, 2, 9, 11) else 0.01 for i in range(12)}
    tokens, rng = add_tagged_text(project, [doubts]), np.random.default_rng(1)
    drawn = Counter(spot_checks._by_trial(project, range(5000, 5001), 5, rng) for _ in range(200))
    assert set(drawn) == {tokens[form].pk for form, doubt in doubts.items() if doubt == 0.5}
    assert 25 < min(drawn.values()) <= max(drawn.values()) < 55


def test_many_flags_are_counted_now_and_then_and_handed_out_from_the_front(
    tokens, alice, monkeypatch, request
):
    request.addfinalizer(cache.clear)
    for module in (queues, desk):
        monkeypatch.setattr(module, "MANY_FLAGS", 1)
    for form, size in {"a2": 1, "b1": 2, "c1": 2}.items():
        assert alice.send("flag", tokens[form]).json()["sizes"]["flags"] == size
    assert alice.forms("flags") == ["a2"]
    alice.send("skip", tokens["a2"])
    assert alice.forms("flags") == ["b1"]


def test_a_word_that_is_decided_while_items_are_chosen_is_not_handed_out(
    project, tokens, alice, bob, monkeypatch
):
    lease = Desk._lease
    monkeypatch.setattr(Desk, "_lease", lambda *given: bob.decide(tokens["a2"]) and lease(*given))
    assert alice.forms() == ["b1", "a3"]


@pytest.mark.parametrize("undone", [False, True])
def test_replayed_decisions_give_the_copy_that_reading_gives(project, tokens, alice, bob, undone):
    search.current(project)
    alice.decide(tokens["a2"], VERB, "new lemma")
    batch = bob.batch([tokens["b1"], tokens["c1"]])
    tokens["a2"].refresh_from_db()
    bob.decide(tokens["a2"], NOUN, "")
    if undone:
        bob.undo(tokens["b1"], batch, "unbatch")
    before = keeping._keeper(keeping._folder(project)).copy
    replayed = search.current(project)
    assert replayed.reads - before.reads == undone
    keeping._keeper.cache_clear()
    read = search.current(project)
    for name in set(search.columns.COLUMNS) - {"lemma"}:
        assert replayed.column(name).tolist() == read.column(name).tolist(), name
    lemmas = [[c.lemmas.words[n] for n in c.column("lemma")] for c in (replayed, read)]
    assert lemmas[0] == lemmas[1]


def test_a_change_beside_a_decision_is_not_replayed_away(project, tokens, alice):
    search.current(project)
    with ledger.writing(project.pk):
        project.tokens.filter(form="c1").update(tag=tag(project, VERB))
        ledger.revise([tokens["c1"].sentence.chunk_id])
    alice.decide(tokens["a2"], VERB)
    assert search.search(project, '[tag="VERB"]', doubtful=("doubt", 0)).total == 2


def test_closed_classes_are_looked_for_on_request(project, tokens, manager, monkeypatch):
    monkeypatch.setattr("annotator.rules.views.MANY_WORDS", 1)
    page = manager.get(url("word-classes", project))
    assert ("proposed" in page.context, 'href="?propose"' in page.text) == (False, True)
    assert "proposed" in manager.get(url("word-classes", project) + "?propose").context


def test_a_plan_from_a_sample_of_the_tokens_has_the_figures_of_all(project, monkeypatch):
    add_tagged_text(project, [{"odd": 0.9}] * 20 + [{"plain": 0.001}] * 60)
    text = Text(project)
    (whole,) = planning.propose(text, gather(text))
    monkeypatch.setattr(planning, "MOST_TOKENS", 50)
    (estimated,) = planning.propose(text, gather(text))
    assert (whole.tokens, estimated[2:]) == (20, pytest.approx(whole[2:]))


def test_the_front_page_shows_the_schedulers_figures(project, tokens, alice, monkeypatch):
    summaries.keep_up(project)
    before = summaries.summaries([project])[0].to_review
    alice.decide(tokens["a2"])
    assert summaries.summaries([project])[0].to_review == before - 1
    monkeypatch.setattr(summaries, "MANY_WORDS", 0)
    assert summaries.summaries([project])[0].to_review == before
