"""Memory files: reading them as people wrote them, and changing only what is asked."""
