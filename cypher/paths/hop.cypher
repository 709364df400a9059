// One MATCH never reuses a relationship, and a walk may, so each hop has a MATCH of its own.
// Summing after each hop keeps one row a node, where there would be one a walk.
MATCH (<<start>>)<<arrow>>(<<end>><<label>>)
WITH <<end>>, sum(walks) AS walks
