MATCH (note:HinkitPush) WHERE note.hinkit IS NOT NULL
RETURN note.network, COUNT { (:HinkitMetaPath)-[:HINKIT_TRANSLATES_TO]->() }
