"""Gets an identity into the app. `flow.py` has the order of events; start there."""
