def texts(replies):
    """The texts of one reply's messages, or of a tick's."""
    replies = replies if isinstance(replies, list) else [replies]
    return [message.text for reply in replies for message in reply.messages]
