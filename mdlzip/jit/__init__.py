"""Runs plain Python as machine code, and keeps that code between runs.

Only the `native` subpackage imports numba, and only on a cache miss.
"""
