"""Turns records into text for people and programs."""
