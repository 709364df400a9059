"""The telling words of texts. Counts alone decide, so any language will do."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from hinkit.ingest.tables.columns import mask
from hinkit.network.columns import Pairs, distinct_pairs
from hinkit.network.descriptions import telling_words


def word_rows(frame: pd.DataFrame) -> pd.DataFrame:
    """From rows whose `target` is a text, to a copy of each for each of its telling words."""
    texts = frame["target"].cat.remove_unused_categories().cat
    owners, codes = frame["source"].cat, texts.codes.to_numpy(np.int32)
    has_word, words = _tokenised(pa.array(texts.categories, pa.large_string()))
    stated = distinct_pairs(Pairs(owners.codes.to_numpy(), codes))
    of_owner = stated.matrix((len(owners.categories), len(texts.categories))) @ has_word
    is_telling = telling_words(Pairs(*of_owner.nonzero()))
    # A view of rows that follow the target has fewer owners, so a common word may tell there.
    follows = "user" in frame
    kept = np.flatnonzero(np.bincount(of_owner.indices) > 1 if follows else is_telling)
    rows, found = has_word[:, kept][codes].nonzero()
    frame = frame.iloc[rows].assign(target=pd.Categorical.from_codes(found, words[kept]))
    return frame.assign(idle=(~is_telling[kept[found]]).astype(np.int8)) if follows else frame


def _tokenised(texts: pa.Array) -> tuple[csr_array, pd.Index]:
    """A matrix of texts by words, and the words."""
    texts = pc.replace_substring(pc.utf8_lower(texts), "’", "'")
    # Chinese has no spaces, and each of its characters has a meaning.
    texts = pc.replace_substring_regex(texts, r"\p{Han}", r" \0 ")
    lists = pc.split_pattern_regex(texts, r"[^\pL\pM\pN']+")
    tokens = pc.utf8_trim(pc.list_flatten(lists), "'")
    # A lone ASCII letter or digit is a scrap, as of "T-shirt" or "2.5".
    is_word = mask(pc.greater(pc.binary_length(tokens), 1))
    coded = tokens.filter(is_word).dictionary_encode()
    pairs = Pairs(pc.list_parent_indices(lists).to_numpy()[is_word], coded.indices.to_numpy())
    words = pd.Index(pd.arrays.ArrowExtensionArray(coded.dictionary))
    return pairs.matrix((len(texts), len(words))), words
