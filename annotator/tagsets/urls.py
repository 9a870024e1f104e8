from django.urls import path

from annotator.tagsets import changing, views

urlpatterns = [
    path("tagset/", views.tagset, name="tagset"),
    path("tagset/counts/", views.counts, name="tag-counts"),
    path("tagset/export/", views.export, name="export-tagset"),
    path("tagset/add/", changing.add_tag, name="add-tag"),
    path("tagset/load/", changing.load_tags, name="load-tags"),
    path("tagset/<int:tag_id>/", views.show_tag, name="tag"),
    path("tagset/<int:tag_id>/describe/", views.describe_tag, name="describe-tag"),
    path("tagset/<int:tag_id>/judge/", views.judge_proposal, name="judge-tag"),
    *(
        path(f"tagset/<int:tag_id>/{kind}/", changing.change_tag, {"kind": kind}, f"{kind}-tag")
        for kind in changing.FORMS
    ),
]
