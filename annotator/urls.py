from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver, include, path

from annotator.accounts import api_tokens, members, passwords
from annotator.accounts import views as accounts
from annotator.api.root import api, docs
from annotator.jobs import views as jobs
from annotator.projects import views as projects
from annotator.review import acts
from annotator.review import views as review
from annotator.review.threshold import threshold
from corpora.models import Project


@login_not_required
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        Project.objects.exists()
    except Error:
        return HttpResponse("the database does not answer", content_type="text/plain", status=503)
    return HttpResponse("ok", content_type="text/plain")


_review = [
    path("", review.screen, name="review"),
    path("items/", review.items, name="review-items"),
    path("leave/", review.leave, name="review-leave"),
    path("empty/", review.empty, name="review-empty"),
    path("skipped/", review.bring_back_skipped, name="review-skipped"),
    path("spot-checks/", review.draw_spot_checks, name="review-draw"),
    path("context/<int:sentence_id>/<int:reach>/", review.context, name="review-context"),
    path("tags/", review.search_tags, name="review-tags"),
    path("propose/", review.propose_tag, name="review-propose"),
    path("tokens/<int:token_id>/<str:kind>/", acts.act, name="review-act"),
]

_project: list[URLPattern | URLResolver] = [
    path("", projects.home, name="project"),
    path("review/", include(_review)),
    path("", include("annotator.workbench.urls")),
    path("", include("annotator.dashboard.urls")),
    path("", include("annotator.documents.urls")),
    path("threshold/", threshold, name="threshold"),
    path("", include("annotator.starting.urls")),
    path("", include("annotator.training.urls")),
    path("", include("annotator.lab.urls")),
    path("", include("annotator.helpers.urls")),
    path("", include("annotator.checks.urls")),
    path("", include("annotator.rules.urls")),
    path("", include("annotator.reports.urls")),
    path("", include("annotator.campaigns.urls")),
    path("", include("annotator.audits.urls")),
    path("", include("annotator.tagsets.urls")),
    path("people/", members.people, name="people"),
    path("people/<int:member_id>/", members.change_member, name="change-member"),
    path("settings/", projects.settings, name="settings"),
    path("jobs/<int:job_id>/cancel/", jobs.cancel, name="cancel-job"),
    path("jobs/<int:job_id>/again/", jobs.run_again, name="run-job-again"),
    path("jobs/<int:job_id>/dismiss/", jobs.dismiss, name="dismiss-job"),
]

urlpatterns = [
    path("", projects.projects, name="projects"),
    path("healthz", healthz, name="healthz"),
    path("projects/new/", projects.new_project, name="new-project"),
    path("projects/<int:project_id>/", include(_project)),
    path("login/", accounts.login, name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("setup/", accounts.setup, name="setup"),
    path("demo/<str:code>", accounts.enter_demo, name="enter-demo"),
    path("password/", passwords.Change.as_view(), name="password"),
    path("password/<uidb64>/<token>/", passwords.SetByLink.as_view(), name="set-password"),
    path("api/tokens/", api_tokens.api_tokens, name="api-tokens"),
    path("api/tokens/<int:api_token_id>/revoke/", api_tokens.revoke, name="revoke-api-token"),
    path("api/", docs, name="api-docs"),
    path("api/", api.urls),
    path("backups/", include("annotator.backups.urls")),
    path("accounts/", accounts.accounts, name="accounts"),
    path("accounts/<int:user_id>/", accounts.change_account, name="change-account"),
]
