// In pages, since the driver spends far longer on a row than on an entry of a list.
MATCH (node:<<label>>) WHERE node.hinkit IS NOT NULL
WITH collect(node) AS nodes
UNWIND range(0, size(nodes) - 1, 10000) AS first
RETURN [node IN nodes[first..first + 10000] | [elementId(node), node.id, node.name]]
