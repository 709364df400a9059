// Neo4j keeps this count, so it needs no scan.
MATCH (:<<label>>) RETURN count(*)
