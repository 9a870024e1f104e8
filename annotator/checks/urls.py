from django.urls import path

from annotator.checks import views

urlpatterns = [
    path("checks/", views.blacklist, name="checks"),
    path("checks/run/", views.check_now, name="check-now"),
    path("blacklist/", views.blacklist, name="blacklist"),
    path("blacklist/<int:entry_id>/remove/", views.remove_entry, name="remove-entry"),
]
