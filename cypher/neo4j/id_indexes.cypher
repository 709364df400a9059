// The labels whose `id` has an index, and whether a constraint owns it.
SHOW RANGE INDEXES YIELD name, entityType, labelsOrTypes, properties, owningConstraint
WHERE entityType = 'NODE' AND properties = ['id']
RETURN labelsOrTypes[0], name, owningConstraint IS NOT NULL
