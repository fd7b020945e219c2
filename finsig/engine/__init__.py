"""Works out what is stale, and runs stages over it: on Spark, or in a worker process."""
