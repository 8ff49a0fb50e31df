"""Use cases for dataset versions: auditing, anchoring, publishing and comparing them."""
