"""The algorithms of the course: arrays in, results out. Nothing here draws or prints."""
