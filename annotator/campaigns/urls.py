from django.urls import path
from django.views.decorators.http import require_POST

from annotator.campaigns import error_views, views

urlpatterns = [
    path("errors/", error_views.errors, name="errors"),
    path("errors/sample/", error_views.draw_sample, name="draw-sample"),
    path("campaigns/", views.campaigns, name="campaigns"),
    path("campaigns/new/", views.new, name="new-campaign"),
    path("campaigns/start/", require_POST(views.new), {"start": True}, name="start-campaign"),
    path("campaigns/record/", views.checked, name="checked-throughout"),
    path("campaigns/<int:campaign_id>/", views.campaign, name="campaign"),
    path("campaigns/<int:campaign_id>/close/", views.close, name="close-campaign"),
    path("campaigns/<int:campaign_id>/practice/", views.practise, name="campaign-practice"),
]
