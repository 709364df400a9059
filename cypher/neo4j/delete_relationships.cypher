UNWIND $links AS handle
MATCH ()-[link]->() WHERE elementId(link) = handle AND link.hinkit IS NOT NULL
DELETE link
