"""`suite explore --manual`: records what a person does."""
