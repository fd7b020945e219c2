"""What the DAGs share, and a way to run them on one machine."""
