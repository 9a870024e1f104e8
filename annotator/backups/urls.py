from django.urls import path

from annotator.backups import views

urlpatterns = [
    path("", views.backups, name="backups"),
    path("new/", views.download_new, name="download-new-backup"),
    path("<int:backup_id>/", views.download, name="download-backup"),
]
