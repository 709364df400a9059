// The neighbours of some nodes, by one step.
<<nodes>>
MATCH (node)<<arrow>>(other<<other_label>>)<<other_visible>>
WITH node.<<id>> AS source, collect(<<other_distinct>>other.<<other_id>>) AS targets
RETURN collect(source) AS sources, collect(targets) AS targets
