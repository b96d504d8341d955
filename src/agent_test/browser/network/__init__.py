"""The write firewall, and all else that a request passes on its way to the app."""
