from django.urls import path

from annotator.documents import exports, managing, previews, views

urlpatterns = [
    path("documents/", views.documents, name="documents"),
    path("documents/change/", managing.change, name="change-documents"),
    path("documents/delete/", managing.delete, name="delete-documents"),
    path("documents/<int:document_id>/details/", managing.details, name="document-details"),
    path("documents/files/", views.files, name="files"),
    path("documents/files/<int:upload_id>/hand-over/", views.hand_over, name="hand-to-model"),
    path("documents/upload/", previews.upload, name="upload"),
    path("documents/previews/", previews.previews, name="previews"),
    path("documents/previews/tags/", previews.tags, name="preview-tags"),
    path("documents/previews/<int:upload_id>/", previews.preview, name="preview"),
    path("export/", exports.export, name="export"),
    path("export/options/", exports.options, name="export-options"),
    path("export/<int:upload_id>/", exports.export, name="export-file"),
]
