// Each entry also lists the neighbours that the view hides from its node.
UNWIND $nodes AS entry
WITH <<fields>>
MATCH (node:<<label>>) WHERE node.<<id>> = id
