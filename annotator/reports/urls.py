from django.urls import path
from django.views.generic import RedirectView

pending = RedirectView.as_view(url="/")
urlpatterns = [
    path("reports/", pending, name="reports"),
]
