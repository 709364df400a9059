// Neo4j keeps this count, so it needs no scan.
MATCH (:<<label>>) WITH count(*) AS found RETURN found
