"""Made-up patients, for a recipe that has no real ones. The recipe states every number."""
