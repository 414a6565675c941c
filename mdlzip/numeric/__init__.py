"""Sequences of integers: where they lie in a file, and what the codes for them share."""
