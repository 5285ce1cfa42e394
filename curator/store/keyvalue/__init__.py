"""What the graph stores on Valkey and on Accumulo share."""
