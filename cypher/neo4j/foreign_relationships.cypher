// Relationships that hinkit did not write, and that a walk along this relation would follow.
MATCH (source)-[link:<<type>>]->(target)
WHERE link.hinkit IS NULL AND (source:<<source>> OR target:<<target>>)
RETURN count(link), min(elementId(link))
