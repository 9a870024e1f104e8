from django.urls import path

from annotator.checks import blacklist_views, views

urlpatterns = [
    path("checks/", views.checks, name="checks"),
    path("checks/run/", views.check_now, name="check-now"),
    path("checks/switch/", views.switch, name="switch-check"),
    path("blacklist/", blacklist_views.blacklist, name="blacklist"),
    path("blacklist/export/", blacklist_views.export, name="export-blacklist"),
    path("blacklist/<int:entry_id>/remove/", blacklist_views.remove_entry, name="remove-entry"),
    path(
        "blacklist/proposals/<int:proposal_id>/",
        blacklist_views.answer_proposal,
        name="answer-proposal",
    ),
]
