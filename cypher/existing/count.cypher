// Neo4j keeps this count, unless both ends of a relationship have a label.
MATCH <<pattern>> RETURN count(*)
