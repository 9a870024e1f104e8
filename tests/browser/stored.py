"""What the server holds once a page has saved."""

from tests.browser.driving import wait_until_saved
from tests.building import analysis


def saved(page, token):
    wait_until_saved(page)
    return analysis(token)
