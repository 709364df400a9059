// All walks of two steps, found from their middle node and weighted by its two degrees.
<<nodes>>
MATCH (node)<<back>>(first<<first_label>>)<<first_visible>>
WITH <<kept>>, collect(<<first_distinct>>first.<<first_id>>) AS starts
MATCH (node)<<onward>>(last<<last_label>>)<<last_visible>>
WITH node, starts, collect(<<last_distinct>>last.<<last_id>>) AS ends
WITH starts, ends, 1.0 / sqrt(1.0 * size(starts) * size(ends)) AS weight
UNWIND starts AS start
UNWIND ends AS finish
WITH start, finish, sum(weight) AS walks
RETURN start, collect(finish) AS ends, collect(walks) AS counts
