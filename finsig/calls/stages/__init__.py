"""From transcripts to the plans of their claims."""
