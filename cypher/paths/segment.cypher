// All walks of two steps, found from their middle node and weighted by its two degrees.
<<nodes>>
MATCH (node)<<back>>(first<<first_label>>)<<first_visible>>
WITH <<kept>>, collect(<<first_distinct>>first.<<first_id>>) AS sources
MATCH (node)<<onward>>(last<<last_label>>)<<last_visible>>
WITH node, sources, collect(<<last_distinct>>last.<<last_id>>) AS targets
WITH sources, targets, 1.0 / sqrt(1.0 * size(sources) * size(targets)) AS weight
UNWIND sources AS source
UNWIND targets AS target
WITH source, target, sum(weight) AS walks
RETURN source, collect(target) AS targets, collect(walks) AS counts
