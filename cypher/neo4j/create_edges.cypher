<<rows>>
CREATE (source)-[:<<type>> {hinkit: true<<properties>>}]->(target)
