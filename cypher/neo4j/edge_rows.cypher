// A row for each edge of a batch. Each node is looked up once, and edges name it by its place.
UNWIND range(0, size($nodes) - 1) AS place
MATCH (node) WHERE elementId(node) = $nodes[place]
WITH node ORDER BY place
WITH collect(node) AS nodes
WHERE size(nodes) = size($nodes)
UNWIND range(0, size($sources) - 1) AS row
WITH nodes[$sources[row]] AS source, nodes[$targets[row]] AS target, row
