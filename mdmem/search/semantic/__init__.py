"""Optional ranking by meaning: models, and the vectors that they make of memories."""
