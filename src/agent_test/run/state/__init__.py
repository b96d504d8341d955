"""The files that say how far a run has come, from which it resumes."""
