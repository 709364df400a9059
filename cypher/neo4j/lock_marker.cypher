// Setting a property takes the node's lock, which is held until the transaction ends.
MATCH (marker:HinkitNetwork)
SET marker.hinkit = true
RETURN properties(marker)
