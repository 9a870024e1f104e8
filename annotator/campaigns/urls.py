from django.urls import path
from django.views.generic import RedirectView

pending = RedirectView.as_view(url="/")
urlpatterns = [
    path("campaigns/", pending, name="campaigns"),
    path("errors/", pending, name="errors"),
    path("campaigns/new/", pending, name="new-campaign"),
    path("campaigns/start/", pending, name="start-campaign"),
    path("campaigns/<int:campaign_id>/", pending, name="campaign"),
    path("campaigns/<int:campaign_id>/practice/", pending, name="campaign-practice"),
]
