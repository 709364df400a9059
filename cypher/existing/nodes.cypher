MATCH (node:<<label>>)
RETURN <<columns>>
