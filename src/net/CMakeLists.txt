# The receiver and the client.
