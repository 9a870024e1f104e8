"""Starting by hand and from another project's model, with real training."""

import pytest

from annotator.jobs.actions import cancel_job, request_job
from annotator.review.outlook import outlook
from annotator.starting import borrowing
from annotator.starting.borrowing import borrowed_sentences
from annotator.tagsets import plans
from annotator.tagsets.actions import change_tagset
from annotator.tasks import tick
from annotator.training.schedule import decisions_between
from corpora import versions
from corpora.formats import read_gold
from corpora.importing import gold_tokeniser
from corpora.models import Project, Tag
from corpora.projects import create_project
from tests.building import (
    NOUN,
    analysis,
    assert_tallies_match_a_recount,
    conllu,
    exported,
    store,
    tag,
    url,
    work,
)
from tests.support import SAMPLE

GOLD = sorted(SAMPLE.glob("gold-*"))


def rounds(project):
    tick()
    work()
    project.refresh_from_db()
    return project.model


def answer(screen, tokens, queue):
    """As the first gold file of the sample has them."""
    gold = [x for s in read_gold(GOLD[0]) for x in zip(s.tags, s.lemmas, strict=True)]
    first = screen.project.tokens.earliest("pk").pk
    for token in tokens:
        assert screen.decide(token, *gold[token.pk - first], queue=queue).status_code == 200


def test_a_new_project_lands_on_the_start_page(admin):
    page = admin.post("/projects/new/", {"name": "N", "tag_columns": ["UPOS"]}, follow=True)
    assert "Ways to get a tagger" in page.text
    project = Project.objects.get()
    assert admin.get(url("project", project)).url == url("start", project)


def test_tagging_by_hand_brings_a_first_model_and_soon_a_second(project, alice, manager):
    store(project, GOLD[0].read_bytes())
    tokens = list(project.tokens.order_by("pk"))
    answer(alice, tokens[:49], "hand")
    assert rounds(project) is None
    assert "49 so far" in manager.get(url("start", project)).text

    answer(alice, tokens[49:50], "hand")
    assert (rounds(project).decided_words, project.model.gold_words) == (50, 0)
    assert not project.tokens.filter(tag=None).exists()
    assert (alice.forms("hand"), outlook(project).to_review) == ([], len(tokens) - 50)
    assert outlook(project).accuracy_now is None

    answer(alice, tokens[50:69], "review")
    assert rounds(project).number == 1
    answer(alice, tokens[69:70], "review")
    assert (rounds(project).number, project.model.decided_words) == (2, 70)
    assert_tallies_match_a_recount(project)


def test_words_with_proposed_tags_start_no_training_until_those_are_accepted(project, alice):
    store(project, conllu("a " * 50))
    project.tags.create(value=NOUN, status=Tag.Status.PROPOSED)
    for token in project.tokens.all():
        alice.decide(token, queue="hand")
    tick()
    assert not project.jobs.filter(kind="train").exists()
    project.tags.update(status=Tag.Status.ACCEPTED)
    tick()
    assert not project.jobs.get(kind="train").quick


@pytest.mark.parametrize(
    ("setting", "words", "decisions"),
    [(200, 0, 20), (200, 400, 80), (200, 50_000, 200), (5, 400, 5), (0, 400, 0)],
)
def test_training_comes_less_often_as_the_data_grows(setting, words, decisions):
    assert decisions_between(Project(retrain_decisions=setting), words) == decisions


@pytest.fixture
def gold():
    return conllu("The/the/DET/DT/_ dog/dog/NOUN/NN/Number=Sing ran/run/ADV/RB/_ ././PUNCT/./_")


@pytest.fixture
def source(manager, gold):
    source = create_project(Project(name="Source"))
    source.memberships.create(user=manager.user, role="manager")
    store(source, gold, gold=True)
    source.lexicon.create(form="zorb", tag=source.tags.filter(value__startswith="ADV")[0])
    source.tags.filter(value__startswith="DET").update(description="a word", guideline="So.")
    work()
    source.refresh_from_db()
    return source


def borrow(project, client, source):
    response = client.post(url("start", project), {"source": source.pk})
    work()
    project.refresh_from_db()
    return response


def accuracy(project):
    gold = [tag for sentence in read_gold(GOLD[0]) for tag in sentence.tags]
    tags = project.tokens.order_by("pk").values_list("tag__value", flat=True)
    return sum(map(str.__eq__, tags, gold)) / len(gold)


@pytest.mark.parametrize("gold", [GOLD[1].read_bytes()], ids=["sample"])
def test_a_borrowed_model_tags_at_once_and_outlives_its_source(
    project, source, manager, alice, monkeypatch
):
    monkeypatch.setattr("annotator.review.outlook.ENOUGH_CALIBRATION_WORDS", 100)
    assert outlook(source).estimated
    store(project, GOLD[0].read_bytes())
    before = exported(project)
    borrow(project, manager, source)
    columns = ("value", "description", "guideline")
    assert set(project.tags.values_list(*columns)) == set(source.tags.values_list(*columns))
    assert project.lexicon.get().tag.value == source.lexicon.get().tag.value
    assert (project.model.verdict, (first := accuracy(project)) > 0.7) == ("borrowed", True)
    assert (outlook(project).estimated, outlook(project).to_review) == (
        False,
        project.tokens.count(),
    )
    assert "another project’s text" in manager.get(url("threshold", project)).text

    source.model.file.delete()
    Project.objects.filter(pk=source.pk).delete()
    versions._load.cache_clear()
    answer(alice, project.tokens.order_by("pk")[:20], "review")
    request_job(project.pk, "train")
    assert (rounds(project).number, project.model.base) == (2, None)
    assert accuracy(project) > first - 0.02
    assert not outlook(project).estimated
    assert exported(project).count(b"\n") == before.count(b"\n")
    assert_tallies_match_a_recount(project)


def test_what_is_borrowed_follows_renames_and_splits_here(project, source, manager):
    store(project, "The", "a.txt")
    borrow(project, manager, source)
    article, stop = project.tokens.get().tag, project.tags.get(value__startswith="PUNCT\t.")
    old, heirs = article.value, ["PUNCT\tA\t_", "PUNCT\tB\t_"]
    change_tagset(project, manager.user, lambda: plans.rename(article, "DET\tART\t_"))
    change_tagset(project, manager.user, lambda: plans.split(stop, heirs, keep=True))
    work()
    request_job(project.pk, "train")
    learned = {tag for sentence in borrowed_sentences(project) for tag in sentence.tags}
    assert learned & {old, stop.value, "DET\tART\t_"} == {"DET\tART\t_"}
    assert "DET\tART\t_" in versions.load_model(rounds(project)).tags
    assert analysis(project.tokens.get())[0] == "DET\tART\t_"


def test_a_tag_that_is_spelt_otherwise_here_keeps_this_projects_spelling(project, source):
    source.tags.create(value="X\tN|soort\t_", description="noun")
    own = tag(project, "X\tN(soort)\t_")
    borrowing._bring_tags(project, source)
    assert project.tags.get(value="X\tN|soort\t_").successor == own
    assert project.tags.get(pk=own.pk).description == "noun"


CLITIC = conllu("do/do/ADV/_/_/_/_/_/SpaceAfter=No n't/not/DET go/go/ADV")


@pytest.mark.parametrize("gold", [CLITIC * 10], ids=["clitic"])
def test_text_is_split_as_the_source_splits_it(project, source, manager):
    store(project, "don't stay", "before.txt")
    borrow(project, manager, source)
    store(project, "don't run", "after.txt")
    forms = project.tokens.order_by("pk").values_list("form", flat=True)
    assert list(forms) == ["don't", "stay", "do", "n't", "run"]


def test_only_a_manager_of_the_source_may_borrow(project, source, manager):
    source.memberships.update(role="corrector")
    assert "Source" not in manager.get(url("start", project)).text
    assert "a project that you manage" in borrow(project, manager, source).text
    assert (project.model, project.tags.count()) == (None, 0)


def test_tags_of_other_columns_are_refused(project, source, manager):
    tag(project, NOUN)
    source.tags.update(status=Tag.Status.RETIRED)
    tag(source, "NOUN\t\t")
    assert "fill UPOS, but" in borrow(project, manager, source).text
    assert project.model is None


def test_cancelling_leaves_no_model(project, source, manager, monkeypatch):
    def cancelled(source):
        cancel_job(project.jobs.get(kind="borrow"))
        return gold_tokeniser(source)

    monkeypatch.setattr(borrowing, "gold_tokeniser", cancelled)
    borrow(project, manager, source)
    assert (project.model, project.tags.count(), borrowed_sentences(project)) == (None, 0, [])


def test_the_borrowed_sentences_can_be_given_up_once_there_are_others(project, source, manager):
    borrow(project, manager, source)
    manager.post(url("return-loan", project))
    assert borrowed_sentences(project)
    store(project, GOLD[0].read_bytes(), gold=True)
    manager.post(url("return-loan", project))
    assert borrowed_sentences(project) == []
