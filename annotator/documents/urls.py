from django.urls import path

from annotator.documents import views

urlpatterns = [
    path("documents/", views.documents, name="documents"),
    path("documents/upload/", views.upload, name="upload"),
    path("export/", views.export, name="export"),
    path("export/<int:upload_id>/", views.export, name="export-file"),
]
