// Setting a property first takes the node's lock, so that `before` is what this write replaces.
MERGE (marker:HinkitNetwork {id: 'network'})
SET marker.hinkit = true
WITH marker, properties(marker) AS before
SET marker += $properties
SET marker.labels = coalesce(marker.labels, []) + [l IN $labels WHERE NOT l IN coalesce(marker.labels, [])],
    marker.types = coalesce(marker.types, []) + [t IN $types WHERE NOT t IN coalesce(marker.types, [])]
RETURN before
