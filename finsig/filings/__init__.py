"""From a file as it was saved to the prose of one item. Plain functions: no Spark, no lake."""
