// The walks from some nodes along a meta-path. Each start brings the walks that reached it.
UNWIND $starts AS start
MATCH (n0:<<label>> {<<start_id>>: start.id})
WITH n0, start.walks AS walks
<<hops>>
RETURN collect(<<end>>.<<end_id>>) AS ends, collect(walks) AS counts
