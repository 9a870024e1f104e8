from django.urls import path

from annotator.workbench import batches, reading, searching, tokens, words

urlpatterns = [
    path("documents/<int:document_id>/", reading.read, name="read"),
    path("documents/<int:document_id>/text/", reading.text, name="read-text"),
    path("search/", searching.search, name="search"),
    path("search/download/", searching.download, name="search-download"),
    path("words/", words.words, name="words"),
    path("words/word/", words.word, name="word"),
    path("words/concordance/", searching.concordance, name="concordance"),
    path("batches/", batches.batches, name="batches"),
    path("batches/<int:batch_id>/undo/", batches.undo, name="undo-batch"),
    path("review/about/<int:token_id>/", tokens.about, name="token-about"),
    path("tokens/<int:token_id>/", reading.find, name="token"),
]
