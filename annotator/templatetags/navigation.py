"""A project's pages, as its navigation lists them."""

from typing import Any, NamedTuple

from django import template
from django.urls import reverse

from annotator.accounts.access import Role, role_in

register = template.Library()

# URL names with their labels. A page belongs to the one with whose address its own starts.
FOR_ALL = {"campaigns": "Campaigns"}
FOR_CORRECTORS = {
    "review": "Review",
    "words": "By word",
    "search": "Search",
    **FOR_ALL,
    "documents": "Documents",
    "batches": "Batches",
    "tagset": "Tagset",
}
GROUPS = {
    "Dashboard": {"dashboard": "Dashboard"},
    "Quality": {
        "checks": "Checks",
        "blacklist": "Blacklist",
        "word-classes": "Word classes",
        "rules": "Rules",
        "reports": "Reports",
        "errors": "Errors",
        "team": "Team",
    },
    "Releases": {"releases": "Releases"},
    "Tagger": {
        "models": "Models",
        "laboratory": "Laboratory",
        "threshold": "Threshold",
        "lexicon": "Lexicon",
        "helpers": "Helpers",
        "start": "Start",
    },
    "People": {"people": "People"},
    "Settings": {"settings": "Settings"},
}


class Link(NamedTuple):
    address: str
    label: str
    is_current: bool


@register.inclusion_tag("navigation.html", takes_context=True)
def navigation(context: Any) -> dict[str, list[Link]]:
    project, request = context["project"], context["request"]
    role, seat = role_in(request.user, project), context.get("seat")
    here = reverse("campaigns", args=[project.pk]) if seat and seat.campaign else request.path

    def links(pages: dict[str, str]) -> list[Link]:
        addresses = {reverse(name, args=[project.pk]): label for name, label in pages.items()}
        return [Link(a, label, here.startswith(a)) for a, label in addresses.items()]

    groups = {label: links(pages) for label, pages in GROUPS.items() if role == Role.MANAGER}
    current = {label: pages for label, pages in groups.items() if any(p.is_current for p in pages)}
    return {
        "working": links(FOR_ALL if role == Role.MINI else FOR_CORRECTORS),
        "managing": [Link(pages[0].address, g, g in current) for g, pages in groups.items()],
        "within": next((pages for pages in current.values() if len(pages) > 1), []),
    }
