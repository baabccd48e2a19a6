"""What both servers allow."""

# An upload is one websocket message, so this leaves room for the largest table that we read.
TORNADO_SETTINGS = {"websocket_max_message_size": 256 * 2**20}
