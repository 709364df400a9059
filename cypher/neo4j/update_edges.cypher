<<rows>>
MATCH (source)-[link:<<type>>]->(target) WHERE link.hinkit IS NOT NULL
SET link += {count: null, time: null, value: null}, link += {hinkit: true<<properties>>}
