"""`scenario`: its flags, and how it runs at a terminal and for a host."""
