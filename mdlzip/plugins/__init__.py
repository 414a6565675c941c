"""The built-in plugins. They use only the public `mdlzip.kit` and `mdlzip.theory`."""
