"""What would alter a decided class: for each input, the nearest change that does."""
