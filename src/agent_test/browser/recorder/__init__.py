"""Records what a person does in a window that is behind the firewall."""
