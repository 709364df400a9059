// The types of the relationships that join two labels, and whether they point at the second.
MATCH (node:<<label>>)-[link]-(:<<other_label>>)
RETURN DISTINCT type(link) AS type, startNode(link) = node ORDER BY type
