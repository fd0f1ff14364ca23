"""Fuzzy classification spaces: two maps onto a plane, and each class's membership there."""
