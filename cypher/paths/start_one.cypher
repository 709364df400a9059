// One start and its first hop. With a WITH between them, Ladybug would read the whole relation.
MATCH (n0:<<label>>) WHERE n0.<<id>> = $source
MATCH (n0)<<arrow>>(n1<<end_label>>)
WITH DISTINCT n1
WITH n1, $walks AS walks
