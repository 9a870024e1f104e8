from django.urls import path

from annotator.audits import views

urlpatterns = [
    path("releases/", views.releases, name="releases"),
    path("releases/<int:number>/", views.audit, name="audit"),
    path("releases/<int:number>/close/", views.close, name="close-audit"),
    path("releases/<int:number>/abandon/", views.abandon, name="abandon-audit"),
    path("releases/<int:number>/delete/", views.delete, name="delete-release"),
    path("releases/<int:number>/archive/", views.download, name="download-release"),
]
