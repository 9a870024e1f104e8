"""The page on which managers add people to a project."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts import actions
from annotator.accounts.access import Role, project_for_manager, user_of
from annotator.accounts.forms import MemberForm
from annotator.accounts.leaving import free_work
from annotator.accounts.models import User
from annotator.accounts.views import show_link
from annotator.forms import posted

OWN_ROLE = "Only another manager or an admin can change your own role."


def _would_lock_out(request: HttpRequest, user: User | None) -> bool:
    return user == request.user and not user_of(request).is_admin


def people(request: HttpRequest, project_id: int) -> HttpResponse:
    project = project_for_manager(request, project_id)
    form = MemberForm(posted(request))
    if form.is_valid():
        username, role = form.cleaned_data["username"], form.cleaned_data["role"]
        user = User.objects.named(username)
        if _would_lock_out(request, user):
            messages.error(request, OWN_ROLE)
            return redirect("people", project.pk)
        if user is None:
            user = actions.invite(User(username=username), user_of(request))
            show_link(request, user)
        project.memberships.update_or_create(user=user, defaults={"role": role})
        if role == Role.MINI:
            free_work(project, user)
        messages.success(request, f"{user} is in this project as {Role(role).label.lower()}.")
        return redirect("people", project.pk)
    members = [
        (member, actions.may_pass_on_link(user_of(request), member.user))
        for member in project.memberships.select_related("user").order_by("user__username")
    ]
    context = {"project": project, "form": form, "members": members}
    return render(request, "accounts/people.html", context)


@require_POST
def change_member(request: HttpRequest, project_id: int, member_id: int) -> HttpResponse:
    member = get_object_or_404(project_for_manager(request, project_id).memberships, pk=member_id)
    if "link" in request.POST:
        if not actions.may_pass_on_link(user_of(request), member.user):
            raise PermissionDenied("Only an admin can make a password link for this person.")
        show_link(request, member.user)
    elif _would_lock_out(request, member.user):
        messages.error(request, OWN_ROLE)
    else:
        member.delete()
        free_work(member.project, member.user)
        messages.success(request, f"Removed {member.user.username}. Their decisions stay.")
    return redirect("people", project_id)
