// Relationships that hinkit wrote under a type, between labels that the type no longer joins.
MATCH (source)-[link:<<type>>]->(target)
WHERE link.hinkit IS NOT NULL AND NOT (source:<<source>> AND target:<<target>>)
RETURN elementId(link)
