"""`--cluster`: the workers of a Dask cluster sweep the routes, and this machine keeps the files."""
