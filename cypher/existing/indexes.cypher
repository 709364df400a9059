// The properties by which a node can be found without a scan of its label.
SHOW RANGE INDEXES YIELD entityType, labelsOrTypes, properties, state
WHERE entityType = 'NODE' AND size(properties) = 1 AND state = 'ONLINE'
RETURN labelsOrTypes[0], properties[0]
