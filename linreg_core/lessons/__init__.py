"""The lesson notebooks: finding, executing and copying them, and opening them in JupyterLab."""
