from django.urls import path

from annotator.reports import views

urlpatterns = [
    path("reports/", views.reports, name="reports"),
    path("reports/<int:report_id>/", views.report, name="report"),
    path("reports/<int:report_id>/withdraw/", views.withdraw, name="withdraw-report"),
]
