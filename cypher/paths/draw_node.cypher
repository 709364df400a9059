// A node that no relationship in the database leads to from the one before it.
MATCH (<<end>>:<<label>> {<<id>>: walk.<<end>>})
