"""A small project to try Tagsift on."""
