from django.urls import path

from annotator.training import views

urlpatterns = [
    path("models/", views.models, name="models"),
    path("models/recipe/", views.recipe, name="recipe"),
    path("models/retrain/", views.retrain, name="retrain"),
    path("models/<int:number>/use/", views.use_version, name="use-version"),
]
