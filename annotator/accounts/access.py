"""Who may see and do what. Other people's projects look as if they did not exist."""

from typing import cast

from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotator.accounts.models import Membership, User
from corpora.models import Batch, Project, Token
from corpora.projects import visible_tokens

Role = Membership.Role


def user_of(request: HttpRequest) -> User:
    return cast(User, request.user)  # The middleware has turned everyone else away.


def visible_projects(user: User) -> QuerySet[Project]:
    return (
        Project.objects.all() if user.is_admin else Project.objects.filter(memberships__user=user)
    )


def role_in(user: User, project: Project) -> str | None:
    if user.is_admin:
        return Role.MANAGER
    if getattr(project, "member", None) == user.pk:
        return cast(str, vars(project)["role"])
    return project.memberships.filter(user=user).values_list("role", flat=True).first()


def manages(user: User, project: Project) -> bool:
    return role_in(user, project) == Role.MANAGER


def full_editors(project: Project) -> QuerySet[User]:
    """The members who may decide any word."""
    members = project.memberships.exclude(role=Role.MINI)
    return User.objects.filter(pk__in=members.values("user"), is_active=True)


def project_for_member(request: HttpRequest, project_id: int) -> Project:
    """Also for a mini editor, whom the caller must keep to their campaigns."""
    projects = visible_projects(user := user_of(request)).select_related("model")
    if not user.is_admin:  # Spares `role_in` a query.
        projects = projects.annotate(member=F("memberships__user"), role=F("memberships__role"))
    return get_object_or_404(projects.defer("model__held_out"), pk=project_id)


def project_for_corrector(request: HttpRequest, project_id: int) -> Project:
    project = project_for_member(request, project_id)
    if role_in(user_of(request), project) == Role.MINI:
        raise PermissionDenied("A mini editor works only in their campaigns.")
    return project


def project_for_manager(request: HttpRequest, project_id: int) -> Project:
    project = project_for_member(request, project_id)
    if not manages(user_of(request), project):
        raise PermissionDenied("Only this project's managers can do that.")
    return project


def token_in(project: Project, token_id: int) -> Token:
    return get_object_or_404(
        visible_tokens(project.pk).select_related("sentence__chunk"), pk=token_id
    )


def may_undo(user: User, project: Project, owner_id: int) -> bool:
    return user.pk == owner_id or manages(user, project)


def batch_to_undo(request: HttpRequest, project: Project, batch_id: int) -> Batch:
    batch = get_object_or_404(project.batches, pk=batch_id)
    if not may_undo(user_of(request), project, batch.person_id):
        raise PermissionDenied("Only the person who decided a batch, or a manager, can undo it.")
    return batch


def require_admin(request: HttpRequest) -> None:
    if not user_of(request).is_admin:
        raise PermissionDenied("Only an admin can do that.")
