"""Many pipelines under nested cross-validation, ranked by MLcps."""
