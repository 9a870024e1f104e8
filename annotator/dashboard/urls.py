from django.urls import path

from annotator.dashboard import views

urlpatterns = [
    path("dashboard/", views.dashboard, name="dashboard"),
    path("team/", views.dashboard, name="team"),
]
