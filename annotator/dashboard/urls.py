from django.urls import path

from annotator.dashboard import team, views

urlpatterns = [
    path("dashboard/", views.dashboard, name="dashboard"),
    path("team/", team.team, name="team"),
]
