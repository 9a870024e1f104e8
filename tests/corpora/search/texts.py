"""Small stored texts to search in."""

from uuid import uuid4

from corpora import ledger
from corpora.decisions import Act, Choice, record
from corpora.models import Chunk, Sentence, Token, Upload
from tests.building import tag

DOUBTFUL = ("doubt", 1000)


def _token(project, word):
    form, lemma, *fields = [*word.split("/"), "", "", "", ""][:5]
    row = tag(project, "\t".join(fields)) if any(fields) else None
    return Token(
        project=project,
        form=form.removesuffix("~"),
        space_after=not form.endswith("~"),
        lemma=lemma,
        tag=row,
        locator=0,
        state=Token.State.MACHINE,
    )


def add(project, *sentences, name="text", metadata=(), per_chunk=2):
    """A document of `form/lemma/UPOS/XPOS/FEATS` words. `form~` has no space after it."""
    with ledger.writing(project.pk):
        upload = project.uploads.create(name=name, gold=False, state=Upload.State.READY)
        document = upload.documents.create(project=project, name=name, metadata=dict(metadata))
        tokens = []
        for position, text in enumerate(sentences):
            if position % per_chunk == 0:
                chunk = Chunk.objects.create(document=document)
            sentence = Sentence.objects.create(
                document=document, chunk=chunk, position=position, starts_paragraph=False
            )
            for i, word in enumerate(text.split()):
                tokens.append(token := _token(project, word))
                token.sentence, token.position = sentence, i
        # Backwards, so that nothing can take ids for the order of the text.
        Token.objects.bulk_create(reversed(tokens))
    return document


def change(project, word, **columns):
    tokens = project.tokens.filter(form=word)
    with ledger.writing(project.pk):
        ledger.revise(list(tokens.values_list("sentence__chunk", flat=True)))
        tokens.update(**columns)


def act(person):
    return Act(person.pk, uuid4(), uuid4(), "review")


def decide(project, word, person, value="X\t\t"):
    with ledger.writing(project.pk):
        token = project.tokens.get(form=word)
        choice = Choice(token.pk, tag(project, value).pk, word, token.version)
        return record(act(person), [choice])[0]


def shown(hits):
    """A target other than the first word is marked with @."""
    forms = dict(Token.everything.values_list("pk", "form"))
    return [
        " ".join("@" * (key == target != tokens[0]) + forms[key] for key in tokens)
        for tokens, target in hits
    ]
