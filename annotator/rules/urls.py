from django.urls import path
from django.views.generic import RedirectView

pending = RedirectView.as_view(url="/")
urlpatterns = [
    path("word-classes/", pending, name="word-classes"),
    path("rules/", pending, name="rules"),
]
