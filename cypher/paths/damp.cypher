// Divide a node's walks by the square root of its degree in one relation.
WITH <<node>>, walks, COUNT { MATCH (<<node>>)<<arrow>>() } AS degree
WHERE degree > 0
WITH <<node>>, walks / sqrt(degree) AS walks
