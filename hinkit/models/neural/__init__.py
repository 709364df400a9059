"""What the recommenders that torch trains have in common."""
