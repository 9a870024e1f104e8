"""Every route of the application, and the addresses of those that only show something."""

from django.urls import URLResolver, get_resolver


def routes(patterns, outer=(), space=""):
    for entry in patterns:
        parameters = (*outer, *entry.pattern.regex.groupindex)
        if isinstance(entry, URLResolver):
            inner = f"{entry.namespace}:" if entry.namespace else space
            yield from routes(entry.url_patterns, parameters, inner)
        else:
            yield space + entry.name, parameters


ROUTES = dict(routes(get_resolver().url_patterns))
# They take as long as the corpus is large, and are streamed.
DOWNLOADS = ("export", "export-file", "api:export", "search-download")


def _queries(word, campaign):
    pattern = {"q": '[tag="DET"] [tag="ADJ"]* @[tag="NOUN"]', "order": "left"}
    return {
        "search": [{"q": word}, pattern],
        "api:search": [{"q": word}],
        "word": [{"form": word}],
        "concordance": [{"form": word}],
        "token-about": [{"suggest": "1"}],
        "review": [{}, {"queue": campaign.queue}],
        "review-tags": [{"q": "verb"}],
        "new-campaign": [{"word": word}],
    }


def pages(project, token):
    """Names, parameters and queries. The routes that take no GET are among them."""
    campaign = project.campaigns.exclude(word="").earliest("pk")
    ids = {
        "project_id": project.pk,
        "token_id": token.pk,
        "sentence_id": token.sentence_id,
        "document_id": token.sentence.document_id,
        "upload_id": token.sentence.document.upload_id,
        "tag_id": token.tag_id,
        "campaign_id": campaign.pk,
        "job_id": project.jobs.earliest("pk").pk,
        "name": "statistics",
        "reach": 3,
    }
    queries = _queries(token.form, campaign)
    for name, parameters in ROUTES.items():
        if name not in DOWNLOADS and ids.keys() >= set(parameters):
            for query in queries.get(name, [{}]):
                yield name, {key: ids[key] for key in parameters}, query
