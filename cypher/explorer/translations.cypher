// A long meta-path with its translations, as `hinkit push` wrote them.
MATCH pair = (:HinkitMetaPath {name: <<name>>})-[:HINKIT_TRANSLATES_TO]->()
RETURN pair
