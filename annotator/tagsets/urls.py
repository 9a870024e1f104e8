from django.urls import path

from annotator.tagsets import views

urlpatterns = [
    path("tagset/", views.tagset, name="tagset"),
    path("tagset/<int:tag_id>/describe/", views.describe_tag, name="describe-tag"),
    path("tagset/<int:tag_id>/judge/", views.judge_proposal, name="judge-tag"),
]
