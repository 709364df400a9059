// A row a node, since the driver spends more on a row than on what is in it.
MATCH (node:<<label>>)
WITH node, [(node)<<arrow>>(other:<<other_label>>) | [<<columns>>]] AS links
WHERE size(links) > 0
RETURN node.<<id>>, links
