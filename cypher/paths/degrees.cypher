// How many neighbours each node has by one step, hidden ones included.
MATCH (node:<<label>>)<<arrow>>(other<<other_label>>)
WITH node, count(<<other_distinct>>other) AS degree
RETURN collect(node.<<id>>) AS nodes, collect(degree) AS degrees
