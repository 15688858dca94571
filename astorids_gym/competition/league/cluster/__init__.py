"""A league's matches on a Dask cluster."""
