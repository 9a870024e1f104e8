"""Helper taggers on a project's page and on the command line."""

import io
import json

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command

from annotator.helpers import tasks
from annotator.jobs.actions import cancel_job
from annotator.jobs.models import Job
from annotator.starting.actions import borrow_model
from annotator.training.actions import put_in_use
from corpora.models import Project
from corpora.projects import create_project
from corpora.versions import load_model
from tests.building import conllu, store, url, work
from tests.taggers.lexical import OURS, THEIRS, WORDS, sentences

RECIPE = {"members": ["crf"]}


def gold(count, seed, tags=OURS):
    rows = (zip(s.forms, s.tags, strict=True) for s in sentences(count, seed, tags))
    return conllu(*(" ".join(f"{form}/_/_/{tag}" for form, tag in row) for row in rows))


def text(count, seed):
    return conllu(*(" ".join(s.forms) for s in sentences(count, seed)))


def tree_tagger(*parts):
    """Output that runs all sentences of a part together."""
    rows = [zip(s.forms, s.tags, strict=True) for part in parts for s in sentences(*part, THEIRS)]
    return "".join(f"{form}\t{tag}\t{form}\n" for row in rows for form, tag in row)


def settle(project):
    work(Job.Kind.HELP, Job.Kind.TRAIN, Job.Kind.TAG, Job.Kind.BORROW)
    project.refresh_from_db()


def send(client, project, content, name="TT", file="out.tt"):
    return client.post(url("helpers", project), {"name": name, "files": ContentFile(content, file)})


def right(project, file):
    rows = project.tokens.filter(sentence__document__upload__name=file).values_list(
        "form", "tag__value"
    )
    return sum(tag.strip() == OURS[WORDS[form]] for form, tag in rows) / len(rows)


def page(client, project):
    return client.get(url("helpers", project)).content.decode()


def another(name, user=None):
    project = create_project(Project(name=name, recipe=RECIPE))
    if user:
        project.memberships.create(user=user, role="manager")
    return project


@pytest.fixture
def begun(project):
    Project.objects.update(recipe=RECIPE)
    store(project, gold(30, 1), "gold.conllu", gold=True)
    store(project, text(15, 2), "a.conllu")
    settle(project)
    return project


def test_outside_output_helps_now_and_later_until_it_is_removed(
    begun, manager, django_capture_on_commit_callbacks
):
    alone = right(begun, "a.conllu")
    send(manager, begun, tree_tagger((15, 2), (30, 1), (15, 3)))
    settle(begun)
    assert alone < 0.65 < 0.95 < right(begun, "a.conllu")
    store(begun, text(15, 3), "b.conllu")
    store(begun, text(30, 4), "c.conllu")
    settle(begun)
    assert right(begun, "c.conllu") < 0.65 < 0.95 < right(begun, "b.conllu")
    assert "Used by model 2" in page(manager, begun)
    settle(begun)
    assert begun.helpers.values_list("gold_share", "other_share").get() == (1, 0.5)

    send(manager, begun, tree_tagger((30, 4)))
    work(Job.Kind.HELP, Job.Kind.TAG)  # The model in use takes it up without training.
    assert right(begun, "c.conllu") > 0.95
    helped, files = begun.model, list(begun.helper_files.values_list("file", flat=True))
    with django_capture_on_commit_callbacks(execute=True):
        manager.post(f"{url('remove-helper', begun)}?helper={begun.helpers.get().pk}")
    settle(begun)
    assert not any(map(default_storage.exists, files))
    assert (begun.model.number, begun.model.helpers) == (3, {})
    put_in_use(helped)
    settle(begun)
    assert 0.25 < right(begun, "a.conllu") < 0.65


def test_a_borrower_gets_the_model_without_the_lenders_outside_helper(begun, manager):
    send(manager, begun, tree_tagger((30, 1), (15, 2)))
    settle(begun)
    borrower = another("Borrower")
    store(borrower, text(15, 2), "a.conllu")
    borrow_model(borrower, begun)
    settle(borrower)
    assert (borrower.model.helpers, load_model(borrower.model).unaided) == ({}, None)
    assert 0.25 < right(borrower, "a.conllu") < 0.65


def test_only_a_managed_projects_model_helps_and_it_may_then_go_away(begun, manager):
    source = another("Secret")
    store(source, gold(250, 5, THEIRS) + gold(3, 1, THEIRS), gold=True)
    settle(source)
    source.memberships.create(user=manager.user, role="corrector")
    refusal = manager.post(url("helpers", begun), {"source": source.pk}).content.decode()
    assert "Choose a project that you manage" in refusal
    assert "Secret" not in refusal
    source.memberships.update(role="manager")
    manager.post(url("helpers", begun), {"source": source.pk})
    work(Job.Kind.HELP)
    manager.post(f"{url('remove-helper', source)}?helper={begun.helpers.get().pk}")
    source.model.file.delete()
    source.tokens.all().delete()
    source.delete()
    settle(begun)
    assert right(begun, "a.conllu") > 0.9
    assert begun.helpers.values_list("gold_share", "other_share").get() == (0.9, 1)


def test_a_bad_file_is_named_and_dropped_and_the_good_ones_stay(project, manager, monkeypatch):
    monkeypatch.setattr(tasks, "MOST_WORDS", 30)
    send(manager, project, "Just some text.", "Plain", "input.txt")
    send(manager, project, tree_tagger((2, 1)), file="good.tt")
    send(manager, project, tree_tagger((2, 2)), file="large.tt")
    scores = conllu("a/_/_/0.9971 b/_/_/0.5000")
    send(manager, project, scores, file="scores.conllu")
    settle(project)
    shown = page(manager, project)
    assert "input.txt: it is read as" in shown
    assert "scores.conllu: it is read as CoNLL-U, and then has scores for tags" in shown
    assert set(project.helper_files.get().examples.split(" · ")) < set(THEIRS)
    assert "large.tt: a helper’s files may hold 30 words" in shown
    assert list(project.helpers.values_list("name", "files__name")) == [("TT", "good.tt")]


def test_an_upload_during_the_job_does_not_hide_a_bad_files_error(project, manager, monkeypatch):
    later = [tree_tagger((2, 1))]
    monkeypatch.setattr(tasks, "_measure", lambda _: later and send(manager, project, later.pop()))
    send(manager, project, "Just some text.", "Plain", "input.txt")
    settle(project)
    assert project.helper_files.get().ready
    project.helpers.update(measured=[0, 0])
    assert "input.txt: it is read as" in page(manager, project)


def test_refusals_leave_nothing_behind_and_a_cancelled_upload_stays_unread(project, manager):
    for name in "abcd":
        send(manager, project, tree_tagger((1, 1)), name)
    cancel_job(project.jobs.get())
    assert "Cancelled: add it again" in page(manager, project)
    assert project.jobs.count() == 1
    assert b"4 helpers at most" in send(manager, project, "x", "e").content
    assert b"Give the tagger a name" in send(manager, project, "x", " \0").content
    stored = default_storage.listdir(f"helperfiles/{project.pk}")[1]
    assert not any(default_storage.size(f"helperfiles/{project.pk}/{x}") == 1 for x in stored)


def test_commands_take_outside_output_and_say_when_it_is_missing(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    files = {"gold.conllu": gold(30, 1), "test.conllu": gold(10, 2)}
    for name, content in (
        files | {"tt.tt": tree_tagger((30, 1)), "new.tt": tree_tagger((10, 2))}
    ).items():
        (tmp_path / name).write_text(content)

    def score(*options):
        out = io.StringIO()
        call_command("evaluate", "test.conllu", "--model=m", "--json", *options, stdout=out)
        return json.loads(out.getvalue())["tags"]

    with pytest.raises(CommandError, match="new has too little of the gold"):
        call_command("train", "gold.conllu", "--member=crf", "--model=m", "--helper=new.tt")
    call_command("train", "gold.conllu", "--member=crf", "--model=m", "--helper=tt.tt")
    for command in ("tag", "evaluate"):
        with pytest.raises(CommandError, match='--helper "tt=FILE", or add --without-helpers'):
            call_command(command, "test.conllu", "--model=m")
    with pytest.raises(CommandError, match="NAME=FILE, for one of tt"):
        score("--helper=frog=new.tt")
    with pytest.raises(CommandError, match="m is a model"):
        score("--helper=m")
    assert score("--without-helpers") < 0.65 < 0.95 < score("--helper=new.tt")
    capfd.readouterr()
    call_command("tag", "test.conllu", "--model=m", "--helper=tt=tt.tt", "--helper=tt=new.tt")
    out, err = capfd.readouterr()
    assert sum(map(str.__ne__, out.splitlines(), files["test.conllu"].splitlines())) < 4
    assert "a tag for 80 of 80 words" in err
    with pytest.raises(CommandError, match="m was itself trained on nearly all"):
        call_command("train", "gold.conllu", "--member=crf", "--model=n", "--helper=m")
