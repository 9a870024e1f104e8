"""A small tagged text with known errors, for the tests of campaigns."""

from tests.building import NOUN, add_tagged_text, conllu, prediction, retag, store, url

GOLD = (
    "That/that/NOUN/NN/_ fell/fall/VERB/VB/_",
    "that/that/ADJ/JJ/_ cat/cat/NOUN/NN/_",
    "we/we/NOUN/NN/_ that/that/VERB/VB/_",
)


def add_gold(project, *sentences):
    """Without features, so that its tags are those of the stand-in model."""
    return store(project, conllu(*(sentences or GOLD)), "gold.conllu", gold=True)


def add_text(project, sentences, tags=None):
    """Each sentence is a string. Words are nouns of little doubt, but for {form: (tag, doubt)}."""
    add_tagged_text(project, [dict.fromkeys(sentence.split(), 0.01) for sentence in sentences])
    set_tags(project, tags or {})


def set_tags(project, tags):
    made = {}

    def predict(form):
        if form not in made:
            value, doubt = tags.get(form, (NOUN, 0.01))
            made[form] = prediction(project, form, doubt, value)
        return made[form]

    retag(project, predict)


def start(manager, project, **fields):
    response = manager.post(url("start-campaign", project), fields)
    assert response.status_code == 302, response.context["form"].errors
    return project.campaigns.get(pk=response.url.split("/")[-2])


def forms_of(project, token_ids):
    forms = dict(project.tokens.values_list("pk", "form"))
    return [forms[pk] for pk in token_ids]
