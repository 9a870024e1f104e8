from django.urls import path

from annotator.rules import views

urlpatterns = [
    path("word-classes/", views.word_classes, name="word-classes"),
    path("word-classes/new/", views.word_class, name="new-word-class"),
    path("word-classes/<int:class_id>/", views.word_class, name="word-class"),
    path("word-classes/<int:class_id>/words/", views.list_words, name="class-words"),
    path("word-classes/<int:class_id>/delete/", views.delete_class, name="delete-word-class"),
    path("rules/", views.rules, name="rules"),
    path("rules/learn/", views.learn_rules, name="learn-rules"),
    path("rules/offers/<int:offer_id>/", views.answer_offer, name="answer-offer"),
    path("rules/<int:rule_id>/", views.rule, name="rule"),
    path("rules/<int:rule_id>/switch/", views.switch_rule, name="switch-rule"),
    path("rules/<int:rule_id>/delete/", views.delete_rule, name="delete-rule"),
]
