"""Signing in, and the admins' list of accounts."""

from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login as start_session
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts import actions
from annotator.accounts.access import require_admin, user_of
from annotator.accounts.forms import NewAccountForm, RightsForm, SetupForm
from annotator.accounts.leaving import free_work
from annotator.accounts.models import StartCode, User
from annotator.accounts.passwords import Login
from annotator.accounts.throttling import Throttled, remember_browser
from annotator.demo.project import demo_project
from annotator.forms import posted

THIS_COMPUTER = ("127.0.0.1", "localhost", "::1")


def _awaits(purpose: StartCode.Purpose) -> bool:
    return StartCode.objects.filter(purpose=purpose).exists()


@login_not_required
def login(request: HttpRequest) -> HttpResponseBase:
    if _awaits(StartCode.Purpose.SETUP) and request.method == "GET":
        return redirect("setup")
    context = {"demo": _awaits(StartCode.Purpose.DEMO)}
    return Login.as_view(extra_context=context)(request)


@login_not_required
def setup(request: HttpRequest) -> HttpResponse:
    if not _awaits(StartCode.Purpose.SETUP):
        return redirect("login")
    form = SetupForm(request, posted(request), initial={"code": request.GET.get("code")})
    if form.is_valid():
        with transaction.atomic():
            if not StartCode.objects.filter(purpose=StartCode.Purpose.SETUP).delete()[0]:
                return redirect("login")  # Another request used the code first.
            form.instance.is_admin = True
            start_session(request, form.save())
        return remember_browser(redirect("projects"), form.instance)
    return render(request, "accounts/setup.html", {"form": form})


@login_not_required
def enter_demo(request: HttpRequest, code: str) -> HttpResponse:
    try:
        right = actions.code_is_right(request, StartCode.Purpose.DEMO, code)
    except Throttled as error:
        return error.mark(render(request, "403.html", {"exception": error}))
    if not right:
        raise PermissionDenied("This link is from an earlier start. Use the one in the terminal.")
    user = User.objects.get(username=actions.DEMO_USERNAME)
    start_session(request, user)
    project = demo_project()
    return redirect("review", project.pk) if project else redirect("projects")


def show_link(request: HttpRequest, user: User) -> None:
    if not user.is_active:
        messages.error(request, f"{user.username} may not sign in, so a link would not work.")
        return
    path = actions.password_link(user, user_of(request))
    link = request.build_absolute_uri(settings.PUBLIC_URL + path)
    text = f"Send {user.username} this link to choose a password. It works once, within a week:"
    messages.success(request, f"{text}\n{link}", extra_tags="link")
    if urlsplit(link).hostname in THIS_COMPUTER:
        advice = "For colleagues elsewhere, see “Letting others in” in docs/admins.md."
        messages.warning(request, f"That link works only on this computer. {advice}")


def accounts(request: HttpRequest) -> HttpResponse:
    require_admin(request)
    form = NewAccountForm(posted(request))
    if form.is_valid():
        show_link(request, actions.invite(form.save(commit=False), user_of(request)))
        return redirect("accounts")
    users = User.objects.exclude(username=actions.DEMO_USERNAME).order_by("username")
    return render(request, "accounts/accounts.html", {"form": form, "users": users})


@require_POST
def change_account(request: HttpRequest, user_id: int) -> HttpResponse:
    require_admin(request)
    user = get_object_or_404(User, pk=user_id)
    if "link" in request.POST:
        show_link(request, user)
    elif user == request.user:
        messages.error(request, "Only another admin can change your own rights.")
    else:
        if not RightsForm(request.POST, instance=user).save().is_active:
            actions.shut_out(user)
            for member in user.memberships.select_related("project"):
                free_work(member.project, user)
        messages.success(request, f"Saved the rights of {user.username}.")
    return redirect("accounts")
