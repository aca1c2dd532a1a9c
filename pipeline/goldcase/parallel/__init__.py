"""Run work side by side: on threads, in processes or on a cluster."""
