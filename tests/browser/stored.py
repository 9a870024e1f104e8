"""What the server holds once a page has saved."""

from tests.browser.driving import (
    wait_until_saved,
)
from tests.building import (
    analysis,
)


def saved(page, token):
    wait_until_saved(page)
    return analysis(token)


def tags_of(page, tokens):
    wait_until_saved(page)
    return [analysis(token)[0] if analysis(token)[2] == "DECIDED" else None for token in tokens]
