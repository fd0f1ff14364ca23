"""The record of every decision served: written durably, chained by hashes, and read back to check or replay."""
