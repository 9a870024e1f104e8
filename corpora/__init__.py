"""What is stored: projects, tagsets, documents, tokens, decisions and model versions."""
