"""The `.mdlz` container: its frames, and the streams and files made of them."""
