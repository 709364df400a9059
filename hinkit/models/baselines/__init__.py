"""The models that the MCRec paper compares itself with."""
