MATCH ()-[link:HINKIT_RECOMMENDS]->() WHERE link.hinkit IS NOT NULL
WITH link LIMIT $most
DELETE link
RETURN count(*)
