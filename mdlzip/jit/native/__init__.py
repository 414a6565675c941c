"""The compiler: everything that needs numba."""
