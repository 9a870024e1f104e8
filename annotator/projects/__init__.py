"""Projects, their settings and their tagsets."""
