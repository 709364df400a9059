// This adds a relationship, and sets nothing on the nodes at its ends.
UNWIND $rows AS row
MATCH (source:<<source>>) WHERE elementId(source) = row.source
MATCH (target:<<target>>) WHERE elementId(target) = row.target
CREATE (source)-[link:<<type>>]->(target)
SET link = row.properties, link.hinkit = true
RETURN count(*)
