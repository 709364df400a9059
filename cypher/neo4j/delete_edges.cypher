<<rows>>
MATCH (source)-[link:<<type>>]->(target) WHERE link.hinkit IS NOT NULL
DELETE link
