"""From frames and a model's late results to what the picture shows. It never sees the scene."""
