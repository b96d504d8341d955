"""The app's database: a copy of it to test on, and a watch on its tables."""
