"""`scenario`: runs YAML scenarios."""
