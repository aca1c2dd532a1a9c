"""Map work over items on threads, in processes or on a Dask cluster."""
