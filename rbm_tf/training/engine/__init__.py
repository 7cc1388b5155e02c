"""What runs any stage: the loop, replicas, resuming and summaries."""
