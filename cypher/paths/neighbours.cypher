// The neighbours of some nodes, by one step.
<<nodes>>
MATCH (node)<<arrow>>(other<<other_label>>)<<other_visible>>
WITH node.<<id>> AS start, collect(<<other_distinct>>other.<<other_id>>) AS ends
RETURN collect(start) AS starts, collect(ends) AS ends
