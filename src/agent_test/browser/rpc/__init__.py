"""The calls that a request or a socket message makes, and the errors that their replies hold."""
