"""Starting the server, logging in, and the gate before every request."""
