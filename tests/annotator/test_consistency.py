"""The checks for words analysed differently in one context, and disputed by cross-validation."""

from annotator.checks.base import Scan
from annotator.checks.consistency import Inconsistent
from annotator.checks.disputed import Disputed
from annotator.crossing import results
from annotator.crossing.results import Guess
from corpora.models import Token
from tests.building import ADJ, NOUN, VERB, Screen, add_tagged_text, conllu, member, store, tag


def saws(project, *sentences, name="gold.conllu"):
    stored = store(project, conllu(*sentences), name, gold=True)
    tokens = project.tokens.filter(sentence__document__upload=stored, form="saw")
    return list(tokens.order_by("pk").values_list("pk", flat=True))


def found(check, project):
    return {objection.token_id: objection for objection in check().objections(Scan(project))}


def sentence(analysis="see/VERB/VB", before="we", after="it"):
    return f"{before}/x/PRON/PRP saw/{analysis} {after}/x/PRON/PRP"


def example(project):
    return saws(project, sentence(), sentence(before="We"), sentence("saw/NOUN/NN"))[2:]


def test_the_odd_one_out_is_told_the_other_analysis_its_count_and_the_context(project):
    [odd] = example(project)
    [objection] = found(Inconsistent, project).values()
    assert (objection.token_id, objection.offer) == (odd, (tag(project, VERB).pk, "see"))
    assert objection.message == (
        "In “we saw it”, “saw” was checked twice as VERB VB, and once as here."
    )


def test_equal_tags_around_a_word_are_a_context_too_but_one_side_is_not(project):
    others = [sentence(), sentence(before="you"), sentence("saw/NOUN/NN", "they", "us")]
    ids = saws(project, *others, "we/x/PRON/PRP saw/saw/ADJ/JJ")
    [objection] = found(Inconsistent, project).values()
    assert objection.token_id == ids[2]
    assert objection.message.startswith("Between PRON PRP and PRON PRP, “saw” was checked")


def test_cross_validation_settles_which_of_two_is_odd(project):
    ids = saws(project, sentence(), sentence("saw/NOUN/NN"))
    assert sorted(found(Inconsistent, project)) == ids
    results.store(project, {pk: [Guess(tag(project, VERB).pk, "see", 0.6)] for pk in ids})
    assert list(found(Inconsistent, project)) == ids[1:]


def test_lemmas_are_compared_where_they_count(project):
    ids = saws(project, sentence(), sentence(), sentence("saw/VERB/VB"))
    assert "twice as the lemma “see”" in found(Inconsistent, project)[ids[2]].message
    project.counts = "tags"
    assert not found(Inconsistent, project)


def test_what_is_unknown_or_merged_is_no_difference(project):
    example(project)
    saws(project, "we/_/PRON saw/_/VERB it/_/PRON", name="partial.conllu")
    assert len(found(Inconsistent, project)) == 1
    project.tags.filter(value=NOUN).update(status="replaced", successor=tag(project, ADJ))
    assert len(found(Inconsistent, project)) == 1
    project.tags.filter(value=NOUN).update(status="replaced", successor=tag(project, VERB))
    project.counts = "tags"
    assert not found(Inconsistent, project)


def test_unchecked_words_are_held_to_decisions_and_never_to_each_other(project):
    add_tagged_text(project, [{"we": 0.01, "saw": 0.01, "it": 0.01}] * 7)
    first, *others = project.tokens.filter(form="saw").order_by("pk")
    alice = Screen(project, member(project, "alice"))
    decision = alice.decide(first, VERB)
    assert set(found(Inconsistent, project)) == {token.pk for token in others}
    alice.decide(others[0], NOUN)
    assert set(found(Inconsistent, project)) == {first.pk, others[0].pk}
    alice.undo(first, decision)
    assert not found(Inconsistent, project)


def dispute(project, *guesses):
    """One checked noun for each guess, which the model knows as a second choice."""
    ids = saws(project, *(sentence("saw/NOUN/NN", f"w{i}") for i in range(len(guesses))))
    second = Guess(tag(project, NOUN).pk, "saw", 0.001)
    best = [Guess(tag(project, value).pk, *rest) for value, *rest in guesses]
    results.store(project, {pk: [guess, second] for pk, guess in zip(ids, best, strict=True)})
    return ids


def disputed_example(project):
    return dispute(project, (VERB, "see", 0.99))


def test_only_firm_disputes_count_and_the_firmest_comes_first(project):
    guesses = (VERB, "see", 0.92), (VERB, "see", 0.8), (NOUN, "sow", 0.98), (NOUN, "sow", 0.92)
    ids = dispute(project, *guesses, (NOUN, "saw", 0.99))
    objections = found(Disputed, project)
    assert list(objections) == [ids[2], ids[0]]
    assert objections[ids[0]].offer == (tag(project, VERB).pk, "see")
    assert objections[ids[0]].message.endswith("gives VERB VB, and is 92% sure.")
    assert "the lemma “sow”" in objections[ids[2]].message


def test_a_dispute_is_with_todays_checked_tag_if_the_model_could_know_it(project, alice):
    ids = dispute(project, *[(VERB, "see", 0.99)] * 3)
    alice.decide(Token.objects.get(pk=ids[0]), VERB, "see")
    alice.decide(Token.objects.get(pk=ids[1]), ADJ)
    assert list(found(Disputed, project)) == ids[2:]
    project.tags.filter(value=VERB).update(status="retired")
    assert not found(Disputed, project)


def test_unchecked_words_are_not_disputed(project, tokens):
    guesses = [Guess(tag(project, VERB).pk, "a", 0.99), Guess(tag(project, NOUN).pk, "a", 0.01)]
    results.store(project, {tokens["a1"].pk: guesses})
    assert not found(Disputed, project)
