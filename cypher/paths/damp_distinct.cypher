// As damp, where a neighbour may be found twice.
MATCH (<<node>>)<<arrow>>(other<<label>>)
WITH <<node>>, walks, count(DISTINCT other.<<id>>) AS degree
WITH <<node>>, walks / sqrt(degree) AS walks
