"""The default recommender: a learned sum of terms, most of them meta-paths."""
