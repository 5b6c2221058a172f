"""The one shortcut each way: a chunk of text, which is most of all traffic.

Both handle the session id, the message id, the chunk's `meta` and the text. Anything else gives way to the
general path.
"""
