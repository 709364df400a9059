"""The experiments of the MCRec paper (Hu, Shi, Zhao and Yu, KDD 2018)."""
