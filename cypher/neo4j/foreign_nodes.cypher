// Nodes under a label that hinkit did not write. All that it writes has the property `hinkit`.
MATCH (node:<<label>>) WHERE node.hinkit IS NULL
RETURN count(node), min(elementId(node))
