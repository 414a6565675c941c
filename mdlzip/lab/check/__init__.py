"""The conformance check for any model. `checker.py` is the place to start."""
