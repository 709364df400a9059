MATCH (source:<<source>>)
WITH source, [(source)-[link:<<type>>]->(target:<<target>>) | <<entry>>] AS links
WHERE size(links) > 0
RETURN source.id, links
