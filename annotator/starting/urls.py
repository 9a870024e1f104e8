from django.urls import path

from annotator.starting import views

urlpatterns = [
    path("start/", views.start, name="start"),
    path("lexicon/", views.lexicon, name="lexicon"),
]
