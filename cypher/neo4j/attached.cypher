// Relationships that hinkit did not write, on nodes that it is about to delete.
UNWIND $nodes AS handle
MATCH (node)-[link]-() WHERE elementId(node) = handle AND link.hinkit IS NULL
RETURN count(DISTINCT link), min(elementId(link)), min(toStringOrNull(node.id))
