"""Word vectors: shipped with the package, a user's own, or learned from the corpus."""
