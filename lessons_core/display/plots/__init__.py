"""One module for each kind of plot. Each function returns a `Plot` or `Steps`."""
