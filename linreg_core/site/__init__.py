"""The website: a Sphinx extension, and the code that builds, serves and exports it."""
