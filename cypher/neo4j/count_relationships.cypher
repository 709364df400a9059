// Neo4j keeps this count if at most one end has a label.
MATCH (<<source>>)-[:<<type>>]->(<<target>>) WITH count(*) AS found RETURN found
