import pytest
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.rules import offers
from annotator.rules.scoring import Evidence
from taggers.brill.corrections import Clue, Correction
from taggers.brill.rules import Condition
from tests.annotator import ruling
from tests.annotator.ruling import ADP, SING, VERB, cross, stored, switch, write_rule
from tests.annotator.tag_changes import Changes
from tests.building import analysis, conllu, store, url, work


@pytest.fixture
def text(project, monkeypatch):
    tokens = ruling.build(project, monkeypatch, "to walk", 'a.c "]|( abc home')
    cross(project)
    return tokens


def look(manager, project):
    manager.post(url("learn-rules", project))
    work(Job.Kind.RULES)
    return list(manager.get(url("rules", project)).context["offered"].rows)


def answer(manager, offer, **data):
    return manager.post(url("answer-offer", offer.project, offer.pk), data, follow=True)


def test_an_accepted_offer_is_an_ordinary_rule_that_starts_off(project, manager, text):
    before = stored(project)
    (offer,) = look(manager, project)
    assert offer.pattern == '[part="ADP"] @[tag="NOUN NN Number=Sing"]'
    assert (offer.fixed, offer.broken, offer.unseen_fixed, offer.changes) == (12, 2, 12, 1)
    assert look(manager, project) == [offer]
    shown = answer(manager, offer, accept="").context
    assert (shown["score"].total, shown["rule"].on, stored(project)) == ((14, 12, 2), False, before)
    assert b"answered already" in answer(manager, offer, accept="").content
    switch(manager, project.rules.get())
    assert analysis(text["walk"])[0] == VERB
    assert look(manager, project) == []


def test_a_swap_leaves_alone_the_tags_that_its_learner_did(project, manager, text, monkeypatch):
    """As a rule, it would also turn NN into NNS, and so break more than it fixes."""
    kinds = [("PRON", "PRP"), ("DET", "DT")]
    words = [(f"{upos}{n}", upos, xpos) for n in range(8) for upos, xpos in kinds]
    known = {form: {f"{upos}\t{xpos}\tNumber=Sing": 0.6} for form, upos, xpos in words}
    monkeypatch.setattr(ruling.ByForm, "known", ruling.ByForm.known | known)
    gold = [f"two/two/NUM/CD {form}/x/{upos}/{xpos}/Number=Plur" for form, upos, xpos in words]
    gold += [f"{form}/x/{upos}/{xpos}/Number=Sing" for form, upos, xpos in words]
    gold += ["two/two/NUM/CD year/year/NOUN/NN/Number=Sing"] * 16
    store(project, conllu(*gold), "more.conllu", gold=True)
    cross(project)
    (offer,) = (x for x in look(manager, project) if x.new == "Number=Plur")
    assert (offer.fixed, offer.broken) == (16, 0)
    assert 'part!="NOUN"' in offer.pattern
    assert offer.wording.endswith("Tags with NOUN stay as they are.")


def test_a_dismissed_offer_does_not_come_back_in_any_guise(project, manager, text):
    answer(manager, *look(manager, project))
    assert (look(manager, project), project.rules.count()) == ([], 0)
    Changes(manager, project).rename(ADP, "PREP\tIN\t_")
    assert look(manager, project) == []


def test_an_offer_dismissed_while_the_job_runs_stays_dismissed(project, manager, text, monkeypatch):
    found = list(offers.find(project, lambda done: None))
    answer(manager, *look(manager, project))
    monkeypatch.setattr(offers, "find", lambda *_: found)
    assert look(manager, project) == []


def test_what_a_written_rule_mends_is_not_offered(project, manager, text):
    assert look(manager, project)
    write_rule(manager, project)
    assert look(manager, project) == []


def test_words_picked_by_hand_give_no_offer(project, manager, text):
    cross(project, whole=[])
    assert look(manager, project) == []


def test_fixes_in_one_place_give_no_offer(project, manager, text, monkeypatch):
    monkeypatch.setattr("annotator.rules.scoring.STRETCH", 1000)
    assert look(manager, project) == []


def test_a_change_of_the_tagset_withdraws_offers(project, manager, text, monkeypatch):
    (offer,) = look(manager, project)

    def overtaken(*_):
        Changes(manager, project).rename(ADP, "PREP\tIN\t_")
        return [offer]

    monkeypatch.setattr(offers, "find", overtaken)
    assert look(manager, project) == []


def test_rules_are_learned_once_after_each_cross_validation(project, text):
    project.jobs.all().delete()
    for crossings in (1, 2):
        project.jobs.create(kind=Job.Kind.CROSS, state=Job.State.DONE, finished=timezone.now())
        for _ in range(2):
            offers.learn_if_due(project)
            work(Job.Kind.RULES)
        assert project.jobs.filter(kind=Job.Kind.RULES).count() == crossings
    assert project.offered_rules.count() == 1


def test_a_pattern_finds_what_its_clues_say_and_takes_words_as_text(project, text):
    words = Evidence(project).drafted
    for *clue, forms in [
        ("word", 0, 0, "a.c", ["a.c"]),
        ("word", -1, -1, '"]|(', ["abc"]),
        ("ending", 0, 0, "]|(", ['"]|(']),
        ("lemma", -3, -1, "abc", ["home"]),
        ("lemma", 1, 8, "abc", ["a.c"]),
        ("class", -1, -1, None, ["a.c"]),
        ("class", 1, 1, None, ["school", "school", "walk", "home"]),
    ]:
        found = Correction(SING, VERB, (), (), (Clue(Condition(*clue[:3]), clue[3]),))
        assert list(map(words.form_at, words.targets(offers.pattern(found)))) == forms


def test_an_empty_project_has_nothing_to_offer(project, manager):
    assert look(manager, project) == []
    assert project.jobs.get().state == Job.State.DONE
