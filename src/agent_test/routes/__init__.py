"""Finding an app's routes."""
