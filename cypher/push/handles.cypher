// One scan finds every node, where a look-up by id would need an index that the graph may lack.
MATCH (node:<<label>>) RETURN node.<<id>>, elementId(node)
