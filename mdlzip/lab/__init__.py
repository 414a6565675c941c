"""Measurements on real streams, returned as typed records."""
