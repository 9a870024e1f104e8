"""The JSON API. It calls the same getters and actions as the pages."""
