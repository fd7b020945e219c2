"""Works out what is stale, and runs the stages over it. The engine knows no particular filing, call or table."""
