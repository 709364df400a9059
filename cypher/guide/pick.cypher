// The Browser adds the relationships between the nodes that a query returns.
MATCH (user:<<label>> {<<id>>: <<user>>})-[pick:HINKIT_RECOMMENDS {rank: 1}]->(item)
RETURN user, pick, item,
  <<columns>>
