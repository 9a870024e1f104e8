"""The queues, the threshold and the screen on which people decide."""
