MATCH (node:<<label>>)
