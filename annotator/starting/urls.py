from django.urls import path

from annotator.starting import lexicon_views, views

urlpatterns = [
    path("start/", views.start, name="start"),
    path("start/loan/return/", views.return_loan, name="return-loan"),
    path("lexicon/", lexicon_views.page, name="lexicon"),
]
