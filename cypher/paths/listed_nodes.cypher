// Each entry also lists the neighbours that the view hides from its node.
UNWIND $nodes AS entry
MATCH (node:<<label>> {<<id>>: entry.id})
