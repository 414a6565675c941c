"""The range coder, and the channel through which models use it. All of it runs plain or compiled."""
