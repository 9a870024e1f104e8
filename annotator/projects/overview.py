"""The front page: how each project stands for its managers, and what waits for everyone else."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.db.models import Count
from django.db.models.functions import Lower
from django.urls import reverse

from annotator.accounts.access import Role, visible_projects
from annotator.accounts.models import User
from annotator.audits.models import Audit
from annotator.campaigns.models import Campaign
from annotator.dashboard.backlog import address
from annotator.dashboard.models import Summary
from annotator.dashboard.summaries import FEW, summaries
from annotator.opinions import waiting
from annotator.opinions.models import Question
from annotator.recent import MANY_WORDS
from annotator.review.models import Queue
from annotator.review.queues import flagged_words
from annotator.tables import Column, Table
from corpora.models import Project

ROWS = 50


def _home(project: Project) -> str:
    return reverse("project", args=[project.pk])


def _managed(projects: Sequence[Project]) -> Table:
    released = Audit.objects.filter(project__in=projects).exclude(archive="").order_by("pk")
    names = dict(released.values_list("project", "name"))

    def hours(row: Summary) -> float | None:
        return row.work_left.total_seconds() / 3600 if row.work_left else None

    columns = [
        Column("Project", "project.name", link=lambda row: _home(row.project)),
        Column("Words", "words", "number"),
        Column("Progress", "progress", "progress"),
        Column("Estimated accuracy", "accuracy", "accuracy"),
        Column("Hours left", hours, "decimal"),
        Column("Finish", "finish", "date"),
        Column("Latest release", lambda row: names.get(row.project_id)),
        Column("Next step", lambda row: row.step or None, link=lambda row: row.step_address),
    ]
    rows = summaries(projects)
    are_kept = len(rows) > FEW or any(row.words > MANY_WORDS for row in rows)
    note = "These figures can be half a minute old." if are_kept else ""
    return Table("projects", "You manage", columns, rows, help=note, rows_a_page=ROWS)


class Post(NamedTuple):
    project: Project
    role: Role
    sizes: dict[str, int]
    campaigns: str


def _questions(user: User, roles: Mapping[int, str]) -> dict[int, dict[str, int]]:
    """By project and queue, in a number of queries that does not grow with the projects."""
    sizes: dict[int, dict[str, int]] = defaultdict(dict)
    for role in set(roles.values()):
        ids = [pk for pk in roles if roles[pk] == role]
        held = Question.objects.filter(project__in=ids)
        for queue in waiting.QUESTIONING:
            theirs = waiting.open_to(held.filter(waiting.waits_in(queue)), queue, user.pk, role)
            for project_id, count in theirs.values_list("project").annotate(Count("pk")):
                sizes[project_id][queue] = count
        if role in waiting.ADJUDICATING:
            for pk, count in flagged_words(ids).items():
                sizes[pk][Queue.DISPUTES] = sizes[pk].get(Queue.DISPUTES, 0) + count
    return sizes


def _posts(user: User, projects: Sequence[Project], roles: Mapping[int, str]) -> list[Post]:
    sizes, campaigns = _questions(user, roles), defaultdict(list)
    for summary in summaries([p for p in projects if roles[p.pk] != Role.MINI]):
        sizes[summary.project_id][Queue.REVIEW] = summary.to_review
    own = Campaign.objects.filter(project__in=projects, people=user, open=True).order_by("pk")
    for project_id, name in own.values_list("project", "name"):
        campaigns[project_id].append(name)
    return [Post(p, Role(roles[p.pk]), sizes[p.pk], ", ".join(campaigns[p.pk])) for p in projects]


def _queue(queue: Queue) -> Column:
    def link(post: Post) -> str | None:
        return address(post.project.pk, queue) if post.sizes.get(queue) else None

    return Column(queue.label, lambda post: post.sizes.get(queue), "number", link)


def _own_work(posts: list[Post]) -> Table:
    def campaigns(post: Post) -> str | None:
        return reverse("campaigns", args=[post.project.pk]) if post.campaigns else None

    waits = [
        *map(_queue, (Queue.REVIEW, *waiting.QUESTIONING)),
        Column("Your campaigns", lambda post: post.campaigns or None, link=campaigns),
    ]
    columns = [
        Column("Project", "project.name", link=lambda post: _home(post.project)),
        Column("Your role", "role.label"),
        *(column for column in waits if any(column.of(post) is not None for post in posts)),
    ]
    return Table("work", "Your work", columns, posts, rows_a_page=ROWS, actions="projects/go.html")


def tables(user: User) -> dict[str, Table]:
    posts = user.memberships.exclude(role=Role.MANAGER).values_list("project", "role")
    roles = {} if user.is_admin else dict(posts)
    projects = list(visible_projects(user).order_by(Lower("name")))
    return {
        "managed": _managed([project for project in projects if project.pk not in roles]),
        "own_work": _own_work(_posts(user, [p for p in projects if p.pk in roles], roles)),
    }
