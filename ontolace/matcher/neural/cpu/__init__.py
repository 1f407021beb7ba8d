"""Everything that makes a network faster on a CPU. No other code uses torch's private names."""
