from django.urls import path

from annotator.starting import lexicon_views, views

urlpatterns = [
    path("start/", views.start, name="start"),
    path("start/loan/return/", views.return_loan, name="return-loan"),
    path("lexicon/", lexicon_views.page, name="lexicon"),
    path("lexicon/upload/", lexicon_views.upload, name="lexicon-upload"),
    path("lexicon/files/<int:file_id>/", lexicon_views.preview, name="lexicon-preview"),
    path("lexicon/download/", lexicon_views.download, name="lexicon-download"),
    path("lexicon/remove/", lexicon_views.remove, name="lexicon-remove"),
]
