"""MCRec (Hu, Shi, Zhao and Yu, 2018): co-attention over a user, an item and their paths."""
