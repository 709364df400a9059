UNWIND range(0, size($ids) - 1) AS row
CREATE (node:<<label>> {id: $ids[row], name: $names[row], hinkit: true})
WITH elementId(node) AS handle ORDER BY row
RETURN collect(handle)
