from django.urls import path

from annotator.lab import views

urlpatterns = [
    path("laboratory/", views.laboratory, name="laboratory"),
    path("laboratory/light-tagset/", views.light_tagset, name="light-tagset"),
    path("laboratory/new/<str:name>/", views.experiment, name="experiment"),
    path("laboratory/<int:study_id>/", views.study, name="study"),
    path("laboratory/<int:study_id>/delete/", views.delete_study, name="delete-study"),
    path("laboratory/<int:study_id>/use/", views.use_finding, name="use-finding"),
]
