"""Compares codes on a corpus."""
