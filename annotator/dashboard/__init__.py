"""Progress, quality and jobs at a glance."""
