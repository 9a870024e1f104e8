"""A package, so that its tests can share one Chromium and end it after the last."""
