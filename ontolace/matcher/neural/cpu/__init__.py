"""Everything that makes a model faster on a CPU. No other code uses torch's private names."""
