MATCH (:<<label>> {<<id>>: <<user>>})-[pick:HINKIT_RECOMMENDS]->(item)
RETURN pick.rank AS rank, item.<<item_name>> AS item, pick.reasons[0] AS reason
ORDER BY rank
