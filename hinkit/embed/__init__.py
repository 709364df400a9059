"""metapath2vec: walks along a meta-path, and skip-gram on them."""
