from django.urls import path

from annotator.helpers import views

urlpatterns = [
    path("helpers/", views.page, name="helpers"),
    path("helpers/remove/", views.remove, name="remove-helper"),
]
