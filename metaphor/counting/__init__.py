"""From arcs to counted relations, on Spark."""
