UNWIND $rows AS row
CREATE (node:HinkitMetaPath)
SET node = row, node.hinkit = true
RETURN row.name, elementId(node)
