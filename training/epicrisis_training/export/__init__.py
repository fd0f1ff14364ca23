"""From a fitted estimator to a folder that the service can load."""
