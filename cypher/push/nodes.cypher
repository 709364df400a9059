MATCH (node:<<label>>) WHERE node.hinkit IS NOT NULL RETURN elementId(node)
