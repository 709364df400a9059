UNWIND range(0, size($nodes) - 1) AS row
MATCH (node) WHERE elementId(node) = $nodes[row] AND node.hinkit IS NOT NULL
SET node.name = $names[row]
